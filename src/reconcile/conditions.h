#pragma once

#include <string>
#include <vector>

#include "contracts/blob_store.h"

namespace aid::reconcile {

// Tries the conditions that AID relies on, on a small blob of no workspace, which it then deletes.
// Returns what goes wrong for each that the server ignores.
[[nodiscard]] Result<std::vector<std::string>> find_ignored_conditions(BlobStore& store);

}  // namespace aid::reconcile
