#pragma once

#include <string>
#include <vector>

#include "contracts/blob_store.h"

namespace aid::reconcile {

// Tries the conditions that AID relies on, on a blob of no workspace, which it then deletes. Adds
// to `ignored` what goes wrong for each that the server ignores, also if a later try fails.
[[nodiscard]] Result<> try_conditions(BlobStore& store, std::vector<std::string>& ignored);

}  // namespace aid::reconcile
