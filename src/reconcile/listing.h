#pragma once

#include <functional>
#include <stop_token>

#include "contracts/blob_store.h"
#include "db/database.h"

namespace aid::reconcile {

struct StoredObject {
  enum class Standing : std::uint8_t { kReferenced, kWithinGrace, kOrphan, kInvalid };

  ListedBlob listed;
  Standing standing = Standing::kInvalid;
  // Not for an invalid one.
  BlobKey ids;
  Duration age{};
  bool workspace_exists = false;
};

// Shows `visit` everything in the store, a page at a time, with what the database says of it.
// A fault of `visit` ends the walk. So does `stop`, with the code "interrupted".
[[nodiscard]] Result<> walk_store(db::Database& database, BlobStore& store, Duration grace,
                                  const std::stop_token& stop,
                                  const std::function<Result<>(const StoredObject&)>& visit);

[[nodiscard]] inline Result<> unless_stopped(const std::stop_token& stop) {
  return stop.stop_requested() ? fail(Fault::kUnavailable, "interrupted") : Result<>();
}

}  // namespace aid::reconcile
