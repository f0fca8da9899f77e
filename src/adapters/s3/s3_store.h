#pragma once

#include <memory>

#include "adapters/objects/object_service.h"
#include "adapters/web/credential.h"
#include "contracts/blob_store.h"

namespace aid::adapters {

// Both check the settings, and make no call until they are used.
[[nodiscard]] Result<std::unique_ptr<ObjectService>> make_s3_service(const web::Lookup& settings,
                                                                     const std::string& bucket);
[[nodiscard]] Result<std::unique_ptr<BlobStore>> make_s3_store(const web::Lookup& settings);

}  // namespace aid::adapters
