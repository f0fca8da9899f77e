#include "service/event_listener.h"

#include "base/units.h"
#include "http/whole_body.h"
#include "service/guarded_address.h"
#include "service/pooled_server.h"

namespace aid::service {
namespace {

class EventListener final : public Interface {
 public:
  EventListener(std::string token, std::function<Result<>(std::string_view)> take)
      : token_(std::move(token)), take_(std::move(take)) {}

  Result<> listen(const Address& address) {
    return server_.listen({.address = address,
                           .most_connections = kMostSenders,
                           .idle_timeout = std::chrono::minutes(1)},
                          [this](const http::ExchangePtr& exchange) { answer(exchange); });
  }

 private:
  static constexpr std::size_t kMostSenders = 256;
  static constexpr std::size_t kLargestMessage = 256 * kKiB;

  void answer(const http::ExchangePtr& exchange) {
    if (!token_.empty() && !exchange->request().bears(token_)) {
      exchange->respond(http::problem(401, "unauthorized", "That is not AID_BUCKET_EVENTS_TOKEN.")
                            .with("WWW-Authenticate", "Bearer"));
    } else if (exchange->request().method == "POST") {
      http::read_whole_body(exchange, kLargestMessage,
                            [this, exchange](std::optional<std::string_view> message) {
                              exchange->respond(receive(message));
                            });
    } else {
      // MinIO asks with HEAD whether it is there.
      exchange->respond({});
    }
  }

  http::Response receive(std::optional<std::string_view> message) {
    if (!message) {
      return http::problem(413, "body_too_large", "An event has at most 256 KiB.");
    }
    const Result<> taken = take_(*message);
    return taken ? http::Response()
                 : http::problem(503, taken.error().code, "Send it again later.");
  }

  std::string token_;
  std::function<Result<>(std::string_view)> take_;
  PooledServer server_{4};
};

}  // namespace

Result<std::unique_ptr<Interface>> serve_events(const Settings& settings,
                                                std::function<Result<>(std::string_view)> take) {
  if (settings.text("AID_BUCKET_EVENTS_LISTEN").empty()) {
    return nullptr;
  }
  AID_LET(address, guarded_address(settings, "AID_BUCKET_EVENTS_LISTEN", "AID_BUCKET_EVENTS_TOKEN",
                                   "each event costs a request to the store"));
  auto listener =
      std::make_unique<EventListener>(settings.text("AID_BUCKET_EVENTS_TOKEN"), std::move(take));
  AID_TRY(listener->listen(address));
  return listener;
}

}  // namespace aid::service
