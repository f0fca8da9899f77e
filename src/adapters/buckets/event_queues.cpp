#include "adapters/buckets/event_queues.h"

#include <fmt/core.h>

#include "adapters/azure/azure.h"
#include "adapters/s3/caller.h"
#include "base/json.h"
#include "threads/concurrently.h"

namespace aid::adapters {
namespace {

constexpr std::size_t kEventsAtOnce = 10;

class SqsEvents final : public EventQueue {
 public:
  SqsEvents(std::unique_ptr<aws::Caller> caller, web::Endpoint endpoint, std::string url)
      : caller_(std::move(caller)), endpoint_(std::move(endpoint)), url_(std::move(url)) {}

  Result<> check() override {
    AID_TRY(call("GetQueueAttributes", {{"AttributeNames", json::Array{"QueueArn"}}}));
    return {};
  }

  Result<std::size_t> consume(const std::function<Result<>(std::string_view)>& take) override {
    // Short, because a worker that is asked to stop waits for it.
    constexpr int kWaitSeconds = 2;
    AID_LET(answer, call("ReceiveMessage", {{"MaxNumberOfMessages", kEventsAtOnce},
                                            {"WaitTimeSeconds", kWaitSeconds}}));
    std::vector<json::Object> messages;
    for (const json::Value& message : json::array_at(answer, "Messages")) {
      messages.push_back(message.is_object() ? message.get_object() : json::Object());
    }
    const auto taken = map_concurrently<json::Object>(
        messages, kEventsAtOnce,
        [&](const json::Object& message) { return take(json::string_at(message, "Body")); });

    json::Array entries;
    for (std::size_t i = 0; i < messages.size(); ++i) {
      if (taken[i]) {
        entries.push_back({{"Id", std::to_string(i)},
                           {"ReceiptHandle", json::string_at(messages[i], "ReceiptHandle")}});
      }
    }
    if (!entries.empty()) {
      AID_TRY(call("DeleteMessageBatch", {{"Entries", entries}}));
    }
    return messages.size();
  }

 private:
  Result<json::Object> call(std::string_view action, json::Object request) {
    request["QueueUrl"] = url_;
    const auto response = caller_->call(
        "sqs", endpoint_,
        {.request = {.method = "POST",
                     .headers = {{"content-type", "application/x-amz-json-1.0"},
                                 {"x-amz-target", fmt::format("AmazonSQS.{}", action)}},
                     .body = json::serialize(request)}});
    if (response && !response->is_ok() && response->body.contains("QueueDoesNotExist")) {
      return fail(Fault::kNotFound, "event_queue_unavailable", "SQS has no queue with that URL");
    }
    auto answer = json::parse_object(body_if_ok(response));
    if (!answer) {
      return web::failure("event_queue_unavailable", fmt::format("SQS ({})", action), response);
    }
    return std::move(*answer);
  }

  std::unique_ptr<aws::Caller> caller_;
  web::Endpoint endpoint_;
  std::string url_;
};

class AzureEvents final : public EventQueue {
 public:
  AzureEvents(std::unique_ptr<Queue> queues, std::string name)
      : queues_(std::move(queues)), name_(std::move(name)) {}

  Result<> check() override {
    AID_TRY(queues_->depth(name_));
    return {};
  }

  Result<std::size_t> consume(const std::function<Result<>(std::string_view)>& take) override {
    AID_LET(deliveries, queues_->receive(name_, kEventsAtOnce, std::chrono::seconds(30)));
    const auto taken = map_concurrently<Delivery>(
        deliveries, kEventsAtOnce, [&](const Delivery& delivery) { return take(delivery.body); });

    std::vector<Receipt> receipts;
    for (std::size_t i = 0; i < deliveries.size(); ++i) {
      if (taken[i]) {
        receipts.push_back(deliveries[i].receipt);
      }
    }
    for (const Result<>& removed : queues_->remove(name_, receipts)) {
      AID_TRY(removed);
    }
    return deliveries.size();
  }

 private:
  std::unique_ptr<Queue> queues_;
  std::string name_;
};

}  // namespace

Result<std::unique_ptr<EventQueue>> make_sqs_events(const web::Lookup& settings,
                                                    const std::string& url) {
  AID_LET(caller, aws::Caller::open(settings));
  AID_LET(own_server, aws::own_server(settings, "SQS"));
  web::Endpoint endpoint = own_server.value_or(
      web::Endpoint{.origin = fmt::format("https://sqs.{}.amazonaws.com", caller->region())});
  return std::make_unique<SqsEvents>(std::move(caller), std::move(endpoint), url);
}

Result<std::unique_ptr<EventQueue>> make_azure_events(const web::Lookup& settings,
                                                      bool allows_shared_key,
                                                      const std::string& name) {
  AID_LET(queues, make_azure_queue(settings, allows_shared_key));
  return std::make_unique<AzureEvents>(std::move(queues), name);
}

}  // namespace aid::adapters
