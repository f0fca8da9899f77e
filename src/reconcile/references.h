#pragma once

#include <functional>
#include <span>

#include "contracts/blob_store.h"
#include "db/database.h"

namespace aid::reconcile {

// What the database has recorded of a blob that a version refers to.
struct Reference {
  BlobKey key;
  std::uint64_t size = 0;
  std::string sha256;
  Duration age{};
  // Its stored bytes were found to be wrong, so its gate is closed.
  bool is_damaged = false;
};

[[nodiscard]] Result<std::vector<Reference>> newest_references(db::Database& database, int most,
                                                               std::optional<BlobId> below = {});

// Shows `visit` all of them, newest first, a page at a time. A fault of `visit` ends the walk.
[[nodiscard]] Result<> walk_references(
    db::Database& database, const std::function<Result<>(std::span<const Reference>)>& visit);

// A blob that has been erased since its page was read is not missing.
[[nodiscard]] Result<bool> is_still_referenced(db::Database& database, const BlobKey& key);

}  // namespace aid::reconcile
