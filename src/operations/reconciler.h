#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <utility>

#include "reconcile/report.h"

namespace aid::operations {

// A report of the checks of jobs alone, which changes nothing and takes no inventory.
[[nodiscard]] Result<reconcile::Report> survey_jobs(db::Database& database, Queue& queue,
                                                    Duration recovery_grace);

struct ReconcileOptions {
  Duration recovery_grace{};
  Duration orphan_grace{};
  bool repairs = false;
  bool verifies_blobs = false;
  bool deletes_orphans = false;
  bool allows_mass_deletion = false;
  std::size_t most_samples = reconcile::kMostSamples;
};

// The two parts of a pass of reconciliation. Each fills in its share of a report, and each belongs
// to one thread.
class Reconciler : Pinned {
 public:
  using OpenStore = std::function<Result<std::unique_ptr<BlobStore>>(BlobAccess)>;

  // Repairs go through `for_jobs` and deletions through `for_blobs`, so that each can have a login
  // of its own. A store that cannot be opened is tried again at the next inventory.
  Reconciler(db::Database& for_jobs, db::Database& for_blobs, Queue& queue, OpenStore open_store,
             const ReconcileOptions& options)
      : for_jobs_(for_jobs),
        for_blobs_(for_blobs),
        queue_(queue),
        open_store_(std::move(open_store)),
        options_(options) {}

  [[nodiscard]] const ReconcileOptions& options() const { return options_; }

  [[nodiscard]] Result<> check_and_repair(reconcile::Report& report) const;
  // Only a deletion makes it fail.
  [[nodiscard]] Result<> take_inventory_and_delete(reconcile::Report& report,
                                                   const std::stop_token& stop);

 private:
  db::Database& for_jobs_;
  db::Database& for_blobs_;
  Queue& queue_;
  OpenStore open_store_;
  ReconcileOptions options_;
  Result<std::unique_ptr<BlobStore>> store_ = fail(Fault::kUnavailable, "not_opened");
};

}  // namespace aid::operations
