#pragma once

#include <memory>

#include "adapters/web/credential.h"
#include "contracts/blob_store.h"

namespace aid::adapters {

// Checks the settings, and makes no call until it is used.
[[nodiscard]] Result<std::unique_ptr<BlobStore>> make_s3_store(const web::Lookup& settings);

}  // namespace aid::adapters
