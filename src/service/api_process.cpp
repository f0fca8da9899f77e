#include <sys/resource.h>

#include "api/service.h"
#include "base/log.h"
#include "base/metrics.h"
#include "db/listener.h"
#include "jobs/heartbeat.h"
#include "service/lifecycle.h"
#include "service/metrics_listener.h"
#include "service/processes.h"
#include "service/store_watch.h"
#include "service/wiring.h"

namespace aid::service {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kDatabaseConnections = 8;
constexpr Duration kDrainTimeout = 30s;

constexpr metrics::Counter kResponses{"aid_http_responses_total", "Answers of the API, by status."};

void count_response(int status) {
  kResponses.add(1, {{"code", std::to_string(status)}});
}

// A connection may hold a socket and a blob. Returns how many the descriptor limit allows.
std::size_t affordable_connections(std::size_t wanted) {
  constexpr rlim_t kOtherDescriptors = 200;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  const std::size_t affordable =
      (std::max(limit.rlim_max, 2 * kOtherDescriptors) - kOtherDescriptors) / 2;
  if (affordable < wanted) {
    log::warning(
        "connection_limit_lowered",
        {{"connections", affordable}, {"detail", "the limit on open files allows no more"}});
  }
  return std::min(affordable, wanted);
}

}  // namespace

Result<> run_api(const Settings& settings) {
  const StopSignals stop;
  AID_LET(options, api_options(settings));
  AID_LET(url, settings.required("AID_DATABASE_URL"));
  AID_LET(database, connect(url, db::Principal::kApi, kDatabaseConnections));
  AID_LET(blobs, make_blob_store(settings, BlobAccess::kReadAndWrite));
  const StoreWatch store(*blobs, settings);
  // With a full disk it stays ready: downloads work, and deletions are what makes room.
  options.store_is_up = [&] { return jobs::readiness(store.outages()); };
  options.presumed_scan_limit = settings.number("AID_MAX_SCAN_SIZE");
  const auto metrics = serve_metrics(settings, *database, options.store_is_up);
  AID_TRY(metrics);

  // Declared first, because the service holds exchanges, which must go before their server.
  std::unique_ptr<http::Server> server;
  api::Service service(*database, *blobs, options);
  const db::Listener verdicts(url, db::kJobEndedChannel, [&] { service.verdicts.wake(); });
  AID_LET(listening,
          http::serve(
              {.address = Address::parse(settings.text("AID_LISTEN")).value_or(Address()),
               .most_connections = affordable_connections(settings.number("AID_MAX_CONNECTIONS")),
               .idle_timeout = settings.duration("AID_IDLE_TIMEOUT"),
               .on_response = count_response},
              service.blocking,
              [&](const http::ExchangePtr& exchange) { api::handle(service, exchange); }));
  server = std::move(listening);
  const jobs::Heartbeat heartbeat(*database, db::Principal::kApi, [&] {
    return jobs::Health{.faults = store.faults(), .largest_file = options.largest_upload};
  });
  log::info("started", {{"address", server->address().text()}});
  announce_ready();

  stop.wait();
  server->begin_drain();
  service.verdicts.cut_all_short();
  const auto deadline = Deadline::after(kDrainTimeout);
  while (server->open_connections() > 0 && !deadline.passed() && !stop.wait(10ms)) {
  }
  server->stop();
  service.stop();
  log::info("stopped");
  return {};
}

}  // namespace aid::service
