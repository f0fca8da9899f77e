#pragma once

#include "adapters/objects/object_service.h"

// S3's side of ObjectService::list_copies and find_lock.
namespace aid::adapters::aws {

[[nodiscard]] Result<ObjectCopies> list_versions(ObjectService& bucket, const std::string& key);
[[nodiscard]] Result<std::optional<KeptCopy>> find_object_lock(ObjectService& bucket,
                                                               const std::string& key,
                                                               const ObjectCopy& copy);

}  // namespace aid::adapters::aws
