#include "cli/metrics_listener.h"

#include "base/metrics.h"
#include "http/server.h"

namespace aid::cli {
namespace {

constexpr std::size_t kMostConnections = 16;

void answer(const http::ExchangePtr& exchange) {
  exchange->respond(exchange->request().path == "/metrics"
                        ? http::Response{.headers = {{"Content-Type", "text/plain; version=0.0.4"}},
                                         .body = metrics::exposition()}
                        : http::problem(404, "no_such_route", "There is only /metrics."));
}

struct Listener final : Interface {
  ~Listener() override {
    if (server) {
      server->stop();
    }
  }

  std::unique_ptr<http::Server> server;
  ThreadPool blocking{1};
};

}  // namespace

Result<std::unique_ptr<Interface>> serve_metrics(const Settings& settings) {
  const auto address = Address::parse(settings.text("AID_METRICS_LISTEN"));
  if (!address) {
    return nullptr;
  }
  auto listener = std::make_unique<Listener>();
  AID_LET(server, http::serve({.address = *address,
                               .most_connections = kMostConnections,
                               .idle_timeout = std::chrono::minutes(2)},
                              listener->blocking, answer));
  listener->server = std::move(server);
  return listener;
}

}  // namespace aid::cli
