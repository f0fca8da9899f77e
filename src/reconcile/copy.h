#pragma once

#include <functional>

#include "contracts/blob_store.h"
#include "db/database.h"
#include "reconcile/findings.h"

namespace aid::reconcile {

struct CopyTally {
  std::uint64_t copied = 0;
  std::uint64_t copied_bytes = 0;
  std::uint64_t already_there = 0;
  // By what is wrong: missing_in_source, altered_in_source or differs_in_target.
  Findings problems;
};

// Copies every blob that a version refers to, and reads it back against the recorded digest.
// It replaces and deletes nothing, so it can be stopped and run again. One that is there already
// is read too, unless `trusts_sizes`. `progress` is called after each page.
[[nodiscard]] Result<CopyTally> copy_blobs(db::Database& database, BlobStore& source,
                                           BlobStore& target, bool trusts_sizes,
                                           const std::function<void(const CopyTally&)>& progress);

}  // namespace aid::reconcile
