#include "cli/worker_command.h"

#include "adapters/web/courier.h"
#include "cli/commands.h"
#include "consumers/automation/automation_consumer.h"
#include "consumers/erasure/erasure_consumer.h"
#include "consumers/scan/scan_consumer.h"
#include "consumers/text/text_consumer.h"
#include "consumers/webhook/webhook_consumer.h"
#include "documents/recheck.h"
#include "jobs/heartbeat.h"
#include "jobs/worker_service.h"
#include "operations/logins.h"
#include "service/lifecycle.h"
#include "service/metrics_listener.h"
#include "service/wiring.h"

namespace aid::cli {
namespace {

using namespace std::chrono_literals;

// One each for claiming, renewing and settling.
constexpr std::size_t kConnectionsOfTheRuntime = 3;
constexpr std::size_t kConnectionsOfAConsumer = 2;
// Rechecks share the scanner with uploads that somebody waits for.
constexpr std::size_t kMostRechecksAtOnce = 2;

void serve_until_stopped(jobs::Worker& worker, Queue& queue, std::string_view kind,
                         const service::StopSignals& stop) {
  jobs::WorkerService service(worker);
  const auto hints = queue.watch(queue_of_kind(kind), [&] { service.wake(); });
  log::info("started", {{"kind", kind}, {"slots", worker.options().slots}});
  service::announce_ready();

  while (!worker.is_stuck() && !stop.wait(1s)) {
  }
  service.begin_drain();
  log::info("draining");
  while (!service.is_drained()) {
    if (worker.is_stuck() && !worker.holds_leases()) {
      service::abandon_process("a job ignores its deadline");
    }
    if (service.is_cut_off()) {
      service::abandon_process("the database is unavailable");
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

// What every worker has before its consumer.
class WorkerProcess : Pinned {
 public:
  WorkerProcess(const Settings& settings, std::string kind)
      : settings_(settings), kind_(std::move(kind)) {}

  Result<> connect() {
    AID_LET(url, settings_.required("AID_DATABASE_URL"));
    AID_LET(pool, service::connect(url, principal(), kConnectionsOfTheRuntime));
    AID_LET(queue, service::make_queue(settings_, *pool));
    pool_ = std::move(pool);
    queue_ = std::move(queue);
    for_consumer_ = std::make_unique<db::Pool>(url, kConnectionsOfAConsumer);
    return {};
  }

  // Its own connections, so that no attempt can keep a lease from being renewed.
  [[nodiscard]] db::Database& database() const { return *for_consumer_; }

  Result<> serve(jobs::Consumer& consumer, std::size_t slots) {
    jobs::Worker worker(*pool_, *queue_, consumer,
                        {.slots = slots,
                         .lease = settings_.duration("AID_LEASE"),
                         .longest_pause = settings_.duration("AID_BREAKER_PAUSE")});
    const auto metrics =
        service::serve_metrics(settings_, *pool_, [&] { return jobs::readiness(worker.faults()); });
    AID_TRY(metrics);
    const jobs::Heartbeat heartbeat(*pool_, principal(), [&] {
      return jobs::Health{.faults = worker.faults(), .largest_file = consumer.largest_file()};
    });
    serve_until_stopped(worker, *queue_, kind_, stop_);
    log::info("stopped");
    return {};
  }

 private:
  [[nodiscard]] db::Principal principal() const {
    return std::ranges::find(operations::all_logins(), kind_, &operations::Login::job_kind)
        ->principal;
  }

  service::StopSignals stop_;
  const Settings& settings_;
  std::string kind_;
  std::unique_ptr<db::Pool> pool_;
  std::unique_ptr<db::Pool> for_consumer_;
  std::unique_ptr<Queue> queue_;
};

Result<> run_text_worker(WorkerProcess& process, const Settings& settings) {
  AID_LET(blobs, service::make_blob_store(settings, BlobAccess::kRead));
  text::TextConsumer consumer(process.database(), *blobs);
  AID_TRY(consumer.start(settings.text("AID_ALLOW_UNCONFINED_PARSING") == "true"));
  // Each keeps a core busy.
  return process.serve(consumer, std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1,
                                                         settings.number("AID_WORKER_SLOTS")));
}

Result<> run_webhook_worker(WorkerProcess& process, const Settings& settings) {
  AID_LET(rule, webhooks::DestinationRule::parse(settings.text("AID_WEBHOOK_ALLOWED_HOSTS")));
  const auto courier = web::make_courier(settings.text("AID_CA_BUNDLE"));
  webhooks::WebhookConsumer consumer(process.database(), *courier, rule,
                                     settings.duration("AID_WEBHOOK_TIMEOUT"));
  return process.serve(consumer, settings.number("AID_WEBHOOK_SLOTS"));
}

struct WorkerOptions {
  std::string kind = "scan";

  void declare(CLI::App& command) {
    command.add_option("--kind", kind, "The job kind (default: scan)")
        ->check(CLI::IsMember(operations::job_kinds()));
  }
};

Result<> run_worker(const Invocation& invocation, const WorkerOptions& options) {
  const Settings& settings = invocation.settings;
  const std::string& kind = options.kind;
  if (kind == "scan" || kind == "recheck") {
    AID_LET(engine, service::make_scan_engine(settings));
    return run_scan_worker(settings, kind, *engine);
  }
  WorkerProcess process(settings, kind);
  AID_TRY(process.connect());
  if (kind == "text") {
    return run_text_worker(process, settings);
  }
  if (kind == "erasure") {
    AID_LET(blobs, service::make_blob_store(settings, BlobAccess::kRead));
    erasure::ErasureConsumer consumer(process.database(), *blobs);
    return process.serve(consumer, settings.number("AID_WORKER_SLOTS"));
  }
  if (kind == "webhook") {
    return run_webhook_worker(process, settings);
  }
  automation::AutomationConsumer consumer(process.database());
  return process.serve(consumer, settings.number("AID_WORKER_SLOTS"));
}

}  // namespace

void add_worker_command(CommandGroup program) {
  program.add({.name = "worker",
               .help = "Run jobs of one kind",
               .audience = kForWorker,
               .has_shared_flags = false},
              run_worker);
}

Result<> run_scan_worker(const Settings& settings, const std::string& kind, ScanEngine& engine) {
  const bool rechecks = kind == "recheck";
  const bool is_real = engine.name() != "development";
  WorkerProcess process(settings, kind);
  AID_TRY(process.connect());
  AID_LET(blobs, service::make_blob_store(settings, BlobAccess::kRead));
  AID_LET(inspector, service::start_inspector(settings, is_real));
  // A scanner that is only down is waited for.
  if (const auto checked = engine.check(); !checked && checked.error().fault == Fault::kInvalid) {
    return std::unexpected(checked.error());
  }

  scan::ScanConsumer consumer(
      kind, *blobs, *inspector, engine,
      rechecks && is_real
          ? signature_reporter(process.database(), settings.duration("AID_RECHECK_RECENT"))
          : nullptr);
  const std::size_t slots = settings.number("AID_WORKER_SLOTS");
  return process.serve(consumer, rechecks ? std::min(slots, kMostRechecksAtOnce) : slots);
}

}  // namespace aid::cli
