#pragma once

#include "adapters/objects/object_service.h"

// Azure's side of ObjectService::list_copies and find_lock.
namespace aid::adapters::azure {

[[nodiscard]] Result<ObjectCopies> list_copies(ObjectService& container, const std::string& key);
[[nodiscard]] Result<std::optional<KeptCopy>> find_immutability(ObjectService& container,
                                                                const std::string& key,
                                                                const ObjectCopy& copy,
                                                                const web::Response& refusal);

}  // namespace aid::adapters::azure
