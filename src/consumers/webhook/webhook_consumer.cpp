#include "consumers/webhook/webhook_consumer.h"

#include "buckets/objects.h"
#include "documents/catalog.h"
#include "webhooks/signature.h"

namespace aid::webhooks {
namespace {

// An error's code must outlive it.
std::string_view category_of(int status) {
  constexpr int kStatuses = 1000;
  static const auto kCategories = [] {
    std::vector<std::string> categories(kStatuses);
    for (int i = 0; i < kStatuses; ++i) {
      categories[i] = "http_" + std::to_string(i);
    }
    return categories;
  }();
  return kCategories.at(status % kStatuses);
}

json::Object data_of(const db::Row& delivery) {
  const json::Object extras = json::parse_object(delivery.text("extras")).value_or(json::Object());
  if (delivery.is_null("version_id")) {
    return buckets::record_of(extras);
  }
  json::Object data = documents::to_json(documents::version_of(delivery));
  data["workspace_id"] = delivery.text("workspace_id");
  data.insert(extras.begin(), extras.end());
  return data;
}

std::string body_of(const db::Row& delivery) {
  return json::serialize(json::Object{{"type", delivery.text("event_type")},
                                      {"timestamp", delivery.text("happened_at")},
                                      {"data", data_of(delivery)}});
}

}  // namespace

Result<std::string> WebhookConsumer::run(const jobs::Grant& grant) {
  AID_LET(rows, database_.call("open_delivery", {grant.job, grant.token}));
  if (rows.empty()) {
    return fail(Fault::kNotFound, "nothing_to_send");
  }
  const db::Row& delivery = rows[0];
  AID_LET(destination, Destination::parse(delivery.text("url")));
  const std::string id = delivery.text("event_id");
  const std::string timestamp = delivery.text("unix_time");
  const std::string body = body_of(delivery);
  const Post post{
      .url = destination.url,
      .headers = {{"content-type", "application/json"},
                  {"user-agent", "AID"},
                  {"webhook-id", id},
                  {"webhook-timestamp", timestamp},
                  {"webhook-signature", sign(delivery.text("secrets"), id, timestamp, body)}},
      .body = body,
      .may_connect = [&](std::string_view text) {
        const auto address = IpAddress::parse(text);
        return address && rule_.admits(destination, *address);
      }};
  AID_LET(status, courier_.post(post, grant.deadline.within(timeout_)));
  if (status / 100 != 2) {
    return fail(Fault::kUnavailable, category_of(status));
  }
  return "{}";
}

}  // namespace aid::webhooks
