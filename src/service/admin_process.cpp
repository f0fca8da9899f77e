#include "admin/router.h"
#include "base/log.h"
#include "base/metrics.h"
#include "jobs/heartbeat.h"
#include "service/lifecycle.h"
#include "service/metrics_listener.h"
#include "service/processes.h"
#include "service/wiring.h"

namespace aid::service {
namespace {

constexpr std::size_t kAdminThreads = 4;
constexpr std::size_t kAdminConnections = 256;

constexpr metrics::Counter kAdminResponses{"aid_admin_responses_total",
                                           "Answers of the admin API, by status."};

void count_admin_response(int status) {
  kAdminResponses.add(1, {{"code", std::to_string(status)}});
}

}  // namespace

Result<> run_admin(const Settings& settings) {
  const StopSignals stop;
  AID_LET(url, settings.required("AID_DATABASE_URL"));
  // One more, so that long requests never hold up the reports of health.
  AID_LET(database, connect(url, db::Principal::kAdmin, kAdminThreads + 1));
  const auto metrics = serve_metrics(settings, *database);
  AID_TRY(metrics);

  // Declared first, because the threads hold exchanges, which must go before their server.
  std::unique_ptr<http::Server> server;
  ThreadPool blocking(kAdminThreads);
  AID_LET(
      listening,
      http::serve({.address = Address::parse(settings.text("AID_ADMIN_LISTEN")).value_or(Address()),
                   .most_connections = kAdminConnections,
                   .idle_timeout = std::chrono::minutes(1),
                   .on_response = count_admin_response},
                  blocking, [&](const http::ExchangePtr& exchange) {
                    blocking.post([&, exchange] { admin::handle(*database, exchange); });
                  }));
  server = std::move(listening);
  const jobs::Heartbeat heartbeat(*database, db::Principal::kAdmin);
  log::info("started", {{"address", server->address().text()}});
  announce_ready();

  stop.wait();
  server->begin_drain();
  std::ignore = await_drain(stop, [&] { return server->open_connections(); });
  server->stop();
  blocking.stop();
  log::info("stopped");
  return {};
}

}  // namespace aid::service
