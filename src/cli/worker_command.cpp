#include "cli/lifecycle.h"
#include "cli/metrics_listener.h"
#include "cli/wiring.h"
#include "consumers/scan/scan_consumer.h"
#include "documents/recheck.h"
#include "jobs/worker_service.h"

namespace aid::cli {
namespace {

using namespace std::chrono_literals;

// One each for claiming, renewing and settling.
constexpr std::size_t kDatabaseConnections = 3;
// Rechecks share the scanner with uploads that somebody waits for.
constexpr std::size_t kMostRechecksAtOnce = 2;

void serve_until_stopped(jobs::Worker& worker, Queue& queue, std::string_view kind,
                         const StopSignals& stop) {
  jobs::WorkerService service(worker);
  const auto hints = queue.watch(queue_of_kind(kind), [&] { service.wake(); });
  log::info("started", {{"kind", kind}, {"slots", worker.options().slots}});
  announce_ready();

  while (!worker.is_stuck() && !stop.wait(1s)) {
  }
  service.begin_drain();
  log::info("draining");
  while (!service.is_drained()) {
    if (worker.is_stuck() && !worker.holds_leases()) {
      abandon_process("a job ignores its deadline");
    }
    if (service.is_cut_off()) {
      abandon_process("the database is unavailable");
    }
    // A further signal changes nothing: whoever wants the attempts cut off can send SIGKILL.
    std::ignore = stop.wait(10ms);
  }
}

// Tells the database of signatures that it may not know, so that recent versions are rechecked.
scan::ScanConsumer::OnSignatures signature_reporter(db::Database& database, Duration recent) {
  return [&database, recent, known = std::string()](const std::string& signatures) mutable {
    if (signatures == known || recent == Duration::zero()) {
      return;
    }
    const auto are_new = documents::report_signatures(database, signatures, recent);
    if (!are_new) {
      log::warning("signatures_not_reported", {are_new.error()});
      return;
    }
    known = signatures;
    if (*are_new) {
      log::info("new_signatures", {{"signatures", signatures}});
    }
  };
}

}  // namespace

Result<> run_worker(const Invocation& invocation) {
  AID_LET(engine, make_scan_engine(invocation.settings));
  return run_scan_worker(invocation, *engine);
}

Result<> run_scan_worker(const Invocation& invocation, ScanEngine& engine) {
  const StopSignals stop;
  const Settings& settings = invocation.settings;
  const std::string& kind = invocation.arguments.kind;
  const bool rechecks = kind == "recheck";
  const bool is_real = engine.name() != "development";
  AID_LET(url, settings.required("AID_DATABASE_URL"));
  AID_LET(database,
          connect(url, rechecks ? db::Principal::kRecheckWorker : db::Principal::kScanWorker,
                  kDatabaseConnections));
  AID_LET(blobs, make_blob_store(settings, BlobAccess::kRead));
  AID_LET(queue, make_queue(settings, *database));
  AID_LET(inspector, start_inspector(settings, is_real));
  // A scanner that is only down is waited for.
  if (const auto checked = engine.check(); !checked && checked.error().fault == Fault::kInvalid) {
    return std::unexpected(checked.error());
  }

  scan::ScanConsumer consumer(
      kind, *blobs, *inspector, engine,
      rechecks && is_real ? signature_reporter(*database, settings.duration("AID_RECHECK_RECENT"))
                          : nullptr);
  const std::size_t slots = settings.number("AID_WORKER_SLOTS");
  jobs::Worker worker(*database, *queue, consumer,
                      {.slots = rechecks ? std::min(slots, kMostRechecksAtOnce) : slots,
                       .lease = settings.duration("AID_LEASE"),
                       .longest_pause = settings.duration("AID_BREAKER_PAUSE")});
  const auto metrics = serve_metrics(settings, *database, [&] {
    return worker.breaker_is_open() ? fail(Fault::kUnavailable, "breaker_open") : Result<>();
  });
  AID_TRY(metrics);
  serve_until_stopped(worker, *queue, kind, stop);
  log::info("stopped");
  return {};
}

}  // namespace aid::cli
