#pragma once

#include <memory>
#include <stop_token>

#include "cli/wiring.h"
#include "jobs/heartbeat.h"
#include "reconcile/report.h"

namespace aid::cli {

// The two parts of a pass of `aid reconcile`. Each belongs to one thread.
class Reconciler : Pinned {
 public:
  Reconciler(const Invocation& invocation, Settings settings)
      : invocation_(invocation), arguments_(invocation.arguments), settings_(std::move(settings)) {}

  // Each permission is certified before any work starts.
  [[nodiscard]] Result<> connect_all();
  [[nodiscard]] db::Pool& database() const { return *for_jobs_; }

  [[nodiscard]] Result<> check_and_repair(reconcile::Report& report) const;
  // Only a deletion makes it fail.
  [[nodiscard]] Result<> take_inventory_and_delete(reconcile::Report& report,
                                                   const std::stop_token& stop);

 private:
  const Invocation& invocation_;
  const Arguments& arguments_;
  Settings settings_;
  std::unique_ptr<db::Pool> for_jobs_;
  std::unique_ptr<db::Pool> for_blobs_;
  std::unique_ptr<Queue> queue_;
  // A connection of its own, since a check may take a minute.
  std::optional<db::Pool> for_heartbeat_;
  std::optional<jobs::Heartbeat> heartbeat_;
  Result<std::unique_ptr<BlobStore>> store_ = fail(Fault::kUnavailable, "not_opened");
};

}  // namespace aid::cli
