#pragma once

#include "contracts/blob_store.h"

namespace aid::adapters::directory {

// Everything below `root` that is not a folder. It follows no link.
[[nodiscard]] std::unique_ptr<BlobListing> list_files(std::string root);

}  // namespace aid::adapters::directory
