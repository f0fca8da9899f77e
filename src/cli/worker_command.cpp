#include "cli/lifecycle.h"
#include "cli/wiring.h"
#include "consumers/scan/scan_consumer.h"
#include "jobs/worker_service.h"

namespace aid::cli {
namespace {

using namespace std::chrono_literals;

// One each for claiming, renewing and settling.
constexpr std::size_t kDatabaseConnections = 3;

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

}  // namespace

Result<> run_worker(const Invocation& invocation) {
  AID_LET(engine, make_scan_engine(invocation.settings));
  return run_scan_worker(invocation.settings, *engine);
}

Result<> run_scan_worker(const Settings& settings, ScanEngine& engine) {
  const StopSignals stop;
  AID_LET(url, settings.required("AID_DATABASE_URL"));
  AID_LET(database, connect(url, db::Principal::kScanWorker, kDatabaseConnections));
  AID_LET(blobs, make_blob_store(settings, BlobAccess::kRead));
  const auto queue = make_queue(*database);

  scan::ScanConsumer consumer(*blobs, engine);
  jobs::Worker worker(
      *database, *queue, consumer,
      {.slots = settings.number("AID_WORKER_SLOTS"), .lease = settings.duration("AID_LEASE")});
  serve_until_stopped(worker, *queue, consumer.kind(), stop);
  log::info("stopped");
  return {};
}

}  // namespace aid::cli
