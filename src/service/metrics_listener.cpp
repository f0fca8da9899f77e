#include "service/metrics_listener.h"

#include "base/metrics.h"
#include "db/sql_files.h"
#include "service/pooled_server.h"
#include "threads/batcher.h"

namespace aid::service {
namespace {

constexpr std::size_t kMostScrapers = 64;

constexpr metrics::Gauge kStarted{"process_start_time_seconds", "When the process started."};

class Listener final : public Interface {
 public:
  explicit Listener(std::function<Result<>()> is_ready) : is_ready_(std::move(is_ready)) {}
  // The probes hold exchanges, and so go after the server has stopped and before it does.
  ~Listener() override { server_.stop(); }

  Result<> listen(const Address& address) {
    return server_.listen({.address = address,
                           .most_connections = kMostScrapers,
                           .idle_timeout = std::chrono::minutes(2)},
                          [this](const http::ExchangePtr& exchange) { answer(exchange); });
  }

 private:
  void answer(const http::ExchangePtr& exchange) {
    const std::string& path = exchange->request().path;
    if (path == "/metrics") {
      exchange->respond({.headers = {{"Content-Type", "text/plain; version=0.0.4"}},
                         .body = metrics::exposition()});
    } else if (path == "/healthz") {
      exchange->respond(http::json_response(200, {{"status", "alive"}}));
    } else if (path == "/readyz") {
      probes_.submit(0, [exchange](const Result<int>& ready) {
        exchange->respond(
            ready ? http::json_response(200, {{"status", "ready"}})
                  : http::problem(503, ready.error().code, "The process's log has the cause."));
      });
    } else {
      exchange->respond(
          http::problem(404, "no_such_route", "There are /metrics, /healthz and /readyz."));
    }
  }

  // One answer serves all who wait, so that probes cannot pile up behind a frozen database.
  [[nodiscard]] Result<std::vector<int>> probe(std::span<const int> askers) const {
    AID_TRY(is_ready_());
    return std::vector<int>(askers.size());
  }

  std::function<Result<>()> is_ready_;
  PooledServer server_{1};
  Batcher<int, int> probes_{[this](std::span<const int> askers) { return probe(askers); }};
};

}  // namespace

Result<std::unique_ptr<Interface>> serve_metrics(const Settings& settings,
                                                 std::function<Result<>()> is_ready) {
  const auto address = Address::parse(settings.text("AID_METRICS_LISTEN"));
  if (!address) {
    return nullptr;
  }
  kStarted.set_to_now();
  auto listener = std::make_unique<Listener>(std::move(is_ready));
  AID_TRY(listener->listen(*address));
  return listener;
}

Result<std::unique_ptr<Interface>> serve_metrics(const Settings& settings, db::Pool& database,
                                                 std::function<Result<>()> also_needs) {
  return serve_metrics(settings, [&database, other = std::move(also_needs)]() -> Result<> {
    // First, because it does not wait.
    AID_TRY(other ? other() : Result<>());
    AID_TRY(database.query(db::setup_sql("describe_server"), {}));
    return {};
  });
}

}  // namespace aid::service
