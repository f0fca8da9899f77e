#include <fmt/core.h>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "operations/reconciler.h"
#include "service/processes.h"
#include "service/wiring.h"

namespace aid::cli {
namespace {

struct ReconcileFlags {
  operations::ReconcileOptions pass;
  std::string every;

  void declare(CLI::App& command) {
    command.add_flag("--repair", pass.repairs, "Send lost wake-ups again; needs aid_repair");
    command.add_flag("--verify-blobs", pass.verifies_blobs,
                     "Read every blob, and compare its digest");
    command
        .add_option("--samples", pass.most_samples,
                    "The most blobs to name for a check (default: 10)")
        ->check(CLI::Range(1, 1'000'000));
    command.add_flag("--delete-orphan-blobs", pass.deletes_orphans,
                     "Delete orphans; needs aid_orphan_deleter");
    command
        .add_flag("--allow-mass-deletion", pass.allows_mass_deletion,
                  "Even over 100 blobs and a tenth of the store")
        ->needs("--delete-orphan-blobs");
    command.add_option("--every", every, "Keep running, and do it this often")
        ->type_name("DURATION")
        ->check(not_blank())
        ->excludes("--allow-mass-deletion");
  }
};

Result<> reconcile_once(operations::Reconciler& reconciler, bool prints_json) {
  reconcile::Report report;
  AID_TRY(reconciler.check_and_repair(report));
  const auto deleted = reconciler.take_inventory_and_delete(report, {});
  if (prints_json) {
    print_json(report.to_json());
  } else {
    fmt::print("{}", report.to_table());
  }
  AID_TRY(deleted);
  return report.has_findings() ? found_something() : Result<>();
}

Result<> run_reconcile(const Invocation& invocation, const ReconcileFlags& options) {
  const auto interval = parse_duration(options.every);
  if (!options.every.empty() && interval < std::chrono::milliseconds(100)) {
    return fail(Fault::kInvalid, "invalid_interval", "--every is like 60s, and at least 100ms");
  }
  // With an interval it is a process, and is allowed less than a person is.
  AID_LET(settings, interval ? invocation.deployment_settings() : invocation.operator_settings());
  const db::Surplus surplus = interval ? db::Surplus::kNone : db::Surplus::kOfOperator;
  operations::ReconcileOptions pass = options.pass;
  pass.recovery_grace = settings.duration("AID_RECOVERY_GRACE");
  pass.orphan_grace = settings.duration("AID_ORPHAN_GRACE");

  // Each permission is certified before any work starts. --verify-blobs records what it finds if
  // its login may, and only reports otherwise.
  AID_LET(for_jobs, invocation.connect(
                        pass.repairs || pass.verifies_blobs ? "repair" : "reporter",
                        pass.repairs ? db::Principal::kRepair : db::Principal::kReporter, surplus));
  AID_LET(for_blobs, invocation.connect(pass.deletes_orphans ? "orphan_deleter" : "reporter",
                                        pass.deletes_orphans ? db::Principal::kOrphanDeleter
                                                             : db::Principal::kReporter,
                                        surplus));
  AID_LET(queue, service::make_queue(settings, *for_jobs));
  operations::Reconciler reconciler(
      *for_jobs, *for_blobs, *queue,
      [&](BlobAccess access) { return service::make_blob_store(settings, access); }, pass);
  if (!interval) {
    return reconcile_once(reconciler, invocation.json);
  }
  const auto print_report = [&](const reconcile::Report& report) {
    if (invocation.json) {
      print_json(report.to_json());
      std::ignore = std::fflush(stdout);
    }
  };
  return service::run_reconciler(invocation.settings, reconciler, *for_jobs,
                                 {.interval = *interval, .on_report = print_report});
}

}  // namespace

void add_reconcile_command(CommandGroup program) {
  program.add({.name = "reconcile",
               .help = "Report what is stuck, lost or inconsistent",
               .audience = kForReconcile},
              run_reconcile);
}

}  // namespace aid::cli
