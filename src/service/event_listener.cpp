#include "service/event_listener.h"

#include "base/crypto.h"
#include "base/text.h"
#include "base/units.h"
#include "http/server.h"
#include "service/guarded_address.h"

namespace aid::service {
namespace {

class EventListener final : public Interface {
 public:
  EventListener(std::string token, std::function<Result<>(std::string_view)> take)
      : token_(std::move(token)), take_(std::move(take)) {}
  ~EventListener() override {
    if (server_) {
      server_->stop();
    }
  }

  Result<> listen(const Address& address) {
    AID_LET(server, http::serve({.address = address,
                                 .most_connections = kMostSenders,
                                 .idle_timeout = std::chrono::minutes(1)},
                                blocking_,
                                [this](const http::ExchangePtr& exchange) { answer(exchange); }));
    server_ = std::move(server);
    return {};
  }

 private:
  static constexpr std::size_t kMostSenders = 256;
  static constexpr std::size_t kLargestMessage = 256 * kKiB;

  void answer(const http::ExchangePtr& exchange) {
    const std::string presented = exchange->request().header("authorization").value_or("");
    // Comparing digests tells nothing by its time.
    if (!token_.empty() && sha256(trim(cut(presented, ' ').second)) != sha256(token_)) {
      exchange->respond(http::problem(401, "unauthorized", "That is not AID_BUCKET_EVENTS_TOKEN.")
                            .with("WWW-Authenticate", "Bearer"));
    } else if (exchange->request().method == "POST") {
      read_on(exchange, std::make_shared<std::string>());
    } else {
      // MinIO asks with HEAD whether it is there.
      exchange->respond({});
    }
  }

  void read_on(const http::ExchangePtr& exchange, const std::shared_ptr<std::string>& message) {
    exchange->read_body([this, exchange, message](http::BodyPiece piece) {
      if (message->append(piece.bytes).size() > kLargestMessage) {
        exchange->respond(http::problem(413, "body_too_large", "An event has at most 256 KiB."));
      } else if (!piece.is_last) {
        read_on(exchange, message);
      } else {
        const Result<> taken = take_(*message);
        exchange->respond(taken ? http::Response()
                                : http::problem(503, taken.error().code, "Send it again later."));
      }
    });
  }

  std::string token_;
  std::function<Result<>(std::string_view)> take_;
  std::unique_ptr<http::Server> server_;
  ThreadPool blocking_{4};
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
