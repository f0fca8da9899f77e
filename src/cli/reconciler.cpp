#include "cli/reconciler.h"

#include "base/metrics.h"
#include "cli/operator.h"
#include "reconcile/orphans.h"

namespace aid::cli {
namespace {

constexpr metrics::Counter kRearmed{"aid_rearmed_wakeups_total", "Lost wake-ups sent again."};
constexpr metrics::Counter kDeleted{"aid_deleted_orphans_total", "Orphan blobs deleted."};

}  // namespace

Result<> Reconciler::connect_all() {
  const auto open = [&](bool does_more, std::string_view login, db::Principal principal) {
    // --verify-blobs records what it finds if its login may, and only reports otherwise.
    const bool records = arguments_.verify_blobs && principal == db::Principal::kRepair;
    return connect_for_reports(
        invocation_, does_more || records ? login : "reporter",
        does_more ? principal : db::Principal::kReporter,
        arguments_.every.empty() ? db::Surplus::kOfOperator : db::Surplus::kNone);
  };
  AID_LET(for_jobs, open(arguments_.repair, "repair", db::Principal::kRepair));
  AID_LET(for_blobs,
          open(arguments_.delete_orphans, "orphan_deleter", db::Principal::kOrphanDeleter));
  for_jobs_ = std::move(for_jobs);
  for_blobs_ = std::move(for_blobs);
  AID_LET(queue, make_queue(settings_, *for_jobs_));
  queue_ = std::move(queue);
  if (arguments_.repair && !arguments_.every.empty()) {
    heartbeat_.emplace(for_heartbeat_.emplace(for_jobs_->url(), 1), db::Principal::kRepair);
  }
  return {};
}

Result<> Reconciler::check_and_repair(reconcile::Report& report) const {
  const Duration grace = settings_.duration("AID_RECOVERY_GRACE");
  AID_LET(flow, reconcile::measure_flow(*for_jobs_, *queue_));
  AID_LET(findings, reconcile::check_jobs(*for_jobs_, flow, grace));
  AID_LET(is_frozen, reconcile::orphan_deletion_is_frozen(*for_jobs_));
  if (arguments_.repair) {
    AID_LET(rearmed, reconcile::rearm_lost_wakeups(*for_jobs_, flow, grace));
    report.rearmed = rearmed;
    kRearmed.add(rearmed);
  }
  report.flow = std::move(flow);
  report.of_jobs = std::move(findings);
  report.deletion_is_frozen = is_frozen;
  return {};
}

Result<> Reconciler::take_inventory_and_delete(reconcile::Report& report,
                                               const std::stop_token& stop) {
  if (!store_) {
    store_ = make_blob_store(
        settings_, arguments_.delete_orphans ? BlobAccess::kReadAndWrite : BlobAccess::kRead);
  }
  const bool records = arguments_.repair || arguments_.verify_blobs;
  const reconcile::InventoryOptions options{.orphan_grace = settings_.duration("AID_ORPHAN_GRACE"),
                                            .verifies_digests = arguments_.verify_blobs,
                                            .recorder = records ? for_jobs_.get() : nullptr,
                                            .most_samples = arguments_.samples,
                                            .stop = stop};
  report.inventory = reconcile::take_inventory(
      *for_blobs_, store_ ? Result<BlobStore*>(store_->get()) : std::unexpected(store_.error()),
      options);
  if (!arguments_.delete_orphans) {
    return {};
  }
  if (!store_) {
    return fail(Fault::kUnavailable, "inventory_failed", store_.error().detail);
  }
  std::uint64_t& deleted = report.deleted.emplace(0);
  auto done = reconcile::delete_orphans(*for_blobs_, **store_, report.inventory, options,
                                        arguments_.allow_mass_deletion, deleted);
  kDeleted.add(deleted);
  return done;
}

}  // namespace aid::cli
