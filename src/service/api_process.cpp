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

constexpr std::size_t kDatabaseConnections = 8;

constexpr metrics::Counter kResponses{"aid_http_responses_total", "Answers of the API, by status."};

void count_response(int status) {
  kResponses.add(1, {{"code", std::to_string(status)}});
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
  options.scan_server =
      Address::parse(settings.text("AID_SCAN_SERVER_ADDRESS")).value_or(Address());
  options.scan_timeout = settings.duration("AID_SCAN_TIMEOUT");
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
  std::ignore = await_drain(stop, [&] { return server->open_connections(); });
  server->stop();
  service.stop();
  log::info("stopped");
  return {};
}

}  // namespace aid::service
