#pragma once

#include <memory>
#include <string>

#include "contracts/blob_store.h"

namespace aid::adapters {

// Keeps each blob as one plain file under `root`, which must exist: a volume that failed to mount
// must not be mistaken for an empty store. It is refused if this user lacks the `access`.
[[nodiscard]] Result<std::unique_ptr<BlobStore>> open_directory_store(
    const std::string& root, BlobAccess access = BlobAccess::kReadAndWrite);

}  // namespace aid::adapters
