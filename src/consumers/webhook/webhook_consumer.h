#pragma once

#include "contracts/courier.h"
#include "db/database.h"
#include "jobs/consumer.h"
#include "webhooks/destination.h"

namespace aid::webhooks {

// Posts one signed event to one endpoint. A crash between the post and the commit posts it again,
// under the same webhook-id.
class WebhookConsumer final : public jobs::Consumer {
 public:
  WebhookConsumer(db::Database& database, Courier& courier, DestinationRule rule, Duration timeout)
      : database_(database), courier_(courier), rule_(std::move(rule)), timeout_(timeout) {}

  [[nodiscard]] std::string_view kind() const override { return "webhook"; }
  [[nodiscard]] Result<std::string> run(const jobs::Grant& grant) override;

 private:
  db::Database& database_;
  Courier& courier_;
  DestinationRule rule_;
  Duration timeout_;
};

}  // namespace aid::webhooks
