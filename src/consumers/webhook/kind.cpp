#include "consumers/kinds.h"
#include "consumers/webhook/webhook_consumer.h"

namespace aid::consumers {
namespace {

MadeConsumer make_webhook_consumer(Services& services) {
  AID_LET(rule,
          webhooks::DestinationRule::parse(services.settings().text("AID_WEBHOOK_ALLOWED_HOSTS")));
  return std::make_unique<webhooks::WebhookConsumer>(
      services.database(), services.courier(), std::move(rule),
      services.settings().duration("AID_WEBHOOK_TIMEOUT"));
}

}  // namespace

Kind webhook_kind() {
  return {.name = "webhook",
          .login = "webhook_worker",
          .without_it = "no webhook is sent",
          .commands = {"open_delivery"},
          .metrics_port = 9477,
          .make_consumer = make_webhook_consumer,
          .slots = [](const Settings& settings) {
            return jobs::Slots{settings.number("AID_WEBHOOK_SLOTS")};
          }};
}

}  // namespace aid::consumers
