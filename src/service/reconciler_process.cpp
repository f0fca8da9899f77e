#include <mutex>

#include "base/log.h"
#include "base/metrics.h"
#include "jobs/heartbeat.h"
#include "operations/reconciler.h"
#include "service/lifecycle.h"
#include "service/metrics_listener.h"
#include "service/processes.h"
#include "threads/loop.h"

namespace aid::service {
namespace {

using namespace std::chrono_literals;
using reconcile::Report;

// The service rests this many times as long as an inventory took, so a large store costs no more.
constexpr int kInventoryRest = 100;
constexpr Duration kLongTransaction = 5min;

constexpr metrics::Gauge kLastSuccess{"aid_reconcile_last_success_timestamp_seconds",
                                      "When the checks of jobs last ran."};
constexpr metrics::Gauge kOldestTransaction{
    "aid_oldest_open_transaction_age_seconds",
    "For how long the oldest transaction in the database has been seen open."};

// As against a deletion that the store has failed.
bool is_worth_waiting_out(const Error& error) {
  return error.fault == Fault::kDenied || error.code == "inventory_failed" ||
         (error.is_transient() && error.code.starts_with("database"));
}

// The inventory has a thread of its own, so that a long one never holds up a repair.
class ReconcilerService : Pinned {
 public:
  ReconcilerService(operations::Reconciler& reconciler, db::Database& database,
                    const ReconcileSchedule& schedule)
      : reconciler_(reconciler),
        database_(database),
        interval_(schedule.interval),
        on_report_(schedule.on_report) {
    inventories_.start([this] { return take_inventory(); });
    checks_.start([this] { return check(); });
  }
  ~ReconcilerService() { stopping_.request_stop(); }

  // Fails once a deletion has.
  Result<> health() {
    const std::lock_guard lock(mutex_);
    return deletion_;
  }

 private:
  Duration take_inventory() {
    const Instant began = now();
    Report part;
    const auto done = reconciler_.take_inventory_and_delete(part, stopping_.get_token());
    if (stopping_.stop_requested()) {
      return interval_;
    }
    for (const Error& fault : part.inventory.faults) {
      log::error("inventory_failed", {fault});
    }
    const std::lock_guard lock(mutex_);
    if (!done && is_worth_waiting_out(done.error())) {
      log::warning("orphans_kept", {done.error()});
    } else if (!done) {
      deletion_ = done;
    }
    latest_ = std::move(part);
    if (!std::exchange(has_inventory_, true)) {
      checks_.wake();
    }
    return latest_.inventory.faults.empty() ? std::max(interval_, kInventoryRest * since(began))
                                            : interval_;
  }

  Duration check() {
    std::unique_lock lock(mutex_);
    Report report = latest_;
    lock.unlock();
    if (const auto checked = reconciler_.check_and_repair(report); !checked) {
      log::error("reconcile_pass_failed", {checked.error()});
      return std::min<Duration>(interval_, 5s);
    }
    report.set_metrics();
    kLastSuccess.set_to_now();
    watch_transactions();
    log_changes(report.findings());
    on_report_(report);
    return interval_;
  }

  void watch_transactions() {
    const auto oldest = transactions_.look(database_);
    if (!oldest) {
      log::warning("transactions_not_seen", {oldest.error()});
      return;
    }
    kOldestTransaction.set(oldest->age);
    if (oldest->age > kLongTransaction) {
      log::warning("transaction_open_too_long",
                   {{"backend_pid", oldest->pid}, {"age_ms", oldest->age.count()}});
    }
  }

  // Without samples: the key of a foreign object can be a file name.
  void log_changes(const reconcile::Findings& findings) {
    for (const auto& [name, finding] : findings) {
      if (std::exchange(logged_[name], finding.count) != finding.count) {
        (finding.count > 0 ? log::warning : log::info)("finding",
                                                       {{"check", name}, {"count", finding.count}});
      }
    }
  }

  operations::Reconciler& reconciler_;
  db::Database& database_;
  Duration interval_;
  std::function<void(const Report&)> on_report_;
  std::stop_source stopping_;
  reconcile::TransactionWatch transactions_;
  std::map<std::string, std::uint64_t> logged_;

  std::mutex mutex_;
  Report latest_;
  Result<> deletion_;

  bool has_inventory_ = false;

  Loop checks_;
  Loop inventories_;
};

}  // namespace

Result<> run_reconciler(const Settings& settings, operations::Reconciler& reconciler,
                        db::Pool& database, const ReconcileSchedule& schedule) {
  const StopSignals stop;
  const auto metrics = serve_metrics(settings, database);
  AID_TRY(metrics);
  // A connection of its own, since a check may take a minute.
  db::Pool for_heartbeat(database.url(), 1);
  std::optional<jobs::Heartbeat> heartbeat;
  if (reconciler.options().repairs) {
    heartbeat.emplace(for_heartbeat, db::Principal::kRepair);
  }
  ReconcilerService service(reconciler, database, schedule);
  log::info("started");
  announce_ready();
  while (!stop.wait(1s)) {
    AID_TRY(service.health());
  }
  log::info("stopped");
  return {};
}

}  // namespace aid::service
