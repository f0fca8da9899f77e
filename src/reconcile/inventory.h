#pragma once

#include <optional>

#include "reconcile/findings.h"
#include "reconcile/listing.h"

// The checks that read every version and list every blob. Their memory is bounded; their time is
// not.
namespace aid::reconcile {

struct BlobTotals {
  std::uint64_t total = 0;
  std::uint64_t bytes = 0;
  std::uint64_t referenced = 0;
  std::uint64_t within_grace = 0;
  bool any_of_a_known_workspace = false;
};

struct Inventory {
  Findings findings;
  // Empty if the store could not be listed.
  std::optional<BlobTotals> blobs;
  std::vector<Error> faults;
};

struct InventoryOptions {
  Duration orphan_grace{};
  // Without it only a changed size shows a blob to be altered.
  bool verifies_digests = false;
  // A login that closes the gate on an altered blob, and opens it again on a restored one. Without
  // it the inventory only reports.
  db::Database* recorder = nullptr;
  std::size_t most_samples = kMostSamples;
  std::stop_token stop;
};

// A part that fails leaves its checks out, and the others go on. `store` may itself be a fault.
[[nodiscard]] Inventory take_inventory(db::Database& database, const Result<BlobStore*>& store,
                                       const InventoryOptions& options);

}  // namespace aid::reconcile
