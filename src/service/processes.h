#pragma once

#include <functional>
#include <string>

#include "contracts/scan_engine.h"
#include "db/database.h"
#include "operations/reconciler.h"
#include "settings/settings.h"

// The long-running processes. Each serves until SIGTERM or SIGINT, and must be called before any
// other thread has started.
namespace aid::service {

[[nodiscard]] Result<> run_api(const Settings& settings);
[[nodiscard]] Result<> run_admin(const Settings& settings);
[[nodiscard]] Result<> run_dispatcher(const Settings& settings);
[[nodiscard]] Result<> run_maintenance(const Settings& settings);

// These two have no database. The first also serves the proxy where AID_PROXY_LISTEN is set.
[[nodiscard]] Result<> run_scan_server(const Settings& settings);
[[nodiscard]] Result<> run_clamd_proxy(const Settings& settings);

[[nodiscard]] Result<> run_worker(const Settings& settings, std::string_view kind);
// For a kind that scans, with the caller's engine in place of the one that the settings name.
[[nodiscard]] Result<> run_worker(const Settings& settings, std::string_view kind,
                                  ScanEngine& engine);

// `data_dir` is that of a local stack, for the commands that the page suggests.
[[nodiscard]] Result<> run_console(const Settings& settings,
                                   const Result<std::string>& database_url,
                                   const std::string& data_dir);

struct ReconcileSchedule {
  Duration interval{};
  // Called after each pass, from another thread.
  std::function<void(const reconcile::Report&)> on_report;
};

// `database` is the reconciler's for jobs. It also ends, with a fault, once a deletion has failed.
[[nodiscard]] Result<> run_reconciler(const Settings& settings, operations::Reconciler& reconciler,
                                      db::Pool& database, const ReconcileSchedule& schedule);

}  // namespace aid::service
