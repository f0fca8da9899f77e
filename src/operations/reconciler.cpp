#include "operations/reconciler.h"

#include "base/metrics.h"
#include "reconcile/orphans.h"

namespace aid::operations {
namespace {

constexpr metrics::Counter kRearmed{"aid_rearmed_wakeups_total", "Lost wake-ups sent again."};
constexpr metrics::Counter kDeleted{"aid_deleted_orphans_total", "Orphan blobs deleted."};

}  // namespace

Result<reconcile::Report> survey_jobs(db::Database& database, Queue& queue,
                                      Duration recovery_grace) {
  AID_LET(flow, reconcile::measure_flow(database, queue));
  AID_LET(findings, reconcile::check_jobs(database, flow, recovery_grace));
  AID_LET(is_frozen, reconcile::orphan_deletion_is_frozen(database));
  return reconcile::Report{
      .flow = std::move(flow), .of_jobs = std::move(findings), .deletion_is_frozen = is_frozen};
}

Result<> Reconciler::check_and_repair(reconcile::Report& report) const {
  AID_LET(survey, survey_jobs(for_jobs_, queue_, options_.recovery_grace));
  if (options_.repairs) {
    AID_LET(rearmed,
            reconcile::rearm_lost_wakeups(for_jobs_, survey.flow, options_.recovery_grace));
    report.rearmed = rearmed;
    kRearmed.add(rearmed);
  }
  report.flow = std::move(survey.flow);
  report.of_jobs = std::move(survey.of_jobs);
  report.deletion_is_frozen = survey.deletion_is_frozen;
  return {};
}

Result<> Reconciler::take_inventory_and_delete(reconcile::Report& report,
                                               const std::stop_token& stop) {
  if (!store_) {
    store_ = open_store_(options_.deletes_orphans ? BlobAccess::kReadAndWrite : BlobAccess::kRead);
  }
  const bool records = options_.repairs || options_.verifies_blobs;
  const reconcile::InventoryOptions options{.orphan_grace = options_.orphan_grace,
                                            .verifies_digests = options_.verifies_blobs,
                                            .recorder = records ? &for_jobs_ : nullptr,
                                            .most_samples = options_.most_samples,
                                            .stop = stop};
  report.inventory = reconcile::take_inventory(
      for_blobs_, store_ ? Result<BlobStore*>(store_->get()) : std::unexpected(store_.error()),
      options);
  if (!options_.deletes_orphans) {
    return {};
  }
  if (!store_) {
    return fail(Fault::kUnavailable, "inventory_failed", store_.error().detail);
  }
  std::uint64_t& deleted = report.deleted.emplace(0);
  auto done = reconcile::delete_orphans(for_blobs_, **store_, report.inventory, options,
                                        options_.allows_mass_deletion, deleted);
  kDeleted.add(deleted);
  return done;
}

}  // namespace aid::operations
