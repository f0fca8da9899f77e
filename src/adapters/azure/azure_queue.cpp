#include <fmt/core.h>

#include "adapters/azure/account.h"
#include "adapters/azure/azure.h"
#include "adapters/web/xml.h"
#include "base/text.h"
#include "threads/concurrently.h"

namespace aid::adapters {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kCallsAtOnce = 16;
constexpr std::size_t kMostReceived = 32;
// Well inside a claim or a lease of the usual length.
constexpr Duration kCallTimeout = 10s;

std::string visibility_in_seconds(Duration span, std::chrono::seconds least) {
  return std::to_string(
      std::clamp<std::chrono::seconds>(std::chrono::ceil<std::chrono::seconds>(span), least, 168h)
          .count());
}

std::unexpected<Error> failure(const Result<web::Response>& response) {
  const std::string code = response ? response->error_code : "";
  // After a lost reply this can also mean that our own first try has worked.
  if (code == "MessageNotFound" || code == "PopReceiptMismatch") {
    return fail(Fault::kNotFound, "stale_receipt");
  }
  if (code == "MessageTooLarge" || code == "InvalidXmlDocument" ||
      (response && response->status == 413)) {
    return fail(Fault::kInvalid, "message_refused");
  }
  return web::failure("queue_unavailable", "Azure Queue Storage", response);
}

Result<> unless_failed(const Result<web::Response>& response) {
  return response && response->is_ok() ? Result<>() : failure(response);
}

class AzureQueue final : public Queue {
 public:
  explicit AzureQueue(std::unique_ptr<azure::Account> account) : account_(std::move(account)) {}

  [[nodiscard]] std::size_t sends_at_once() const override { return kCallsAtOnce; }

  std::vector<Result<>> send(std::string_view queue, std::span<const std::string> bodies) override {
    return map_concurrently(bodies, kCallsAtOnce, [&](const std::string& body) {
      // By default a message is gone after a week, and with it the evidence in the poison queue.
      return unless_failed(
          call(queue, "messages", {{"messagettl", "-1"}},
               {.method = "POST",
                .headers = {{"content-type", "application/xml"}},
                .body = fmt::format("<QueueMessage><MessageText>{}</MessageText></QueueMessage>",
                                    web::escape_xml(body))}));
    });
  }

  Result<std::vector<Delivery>> receive(std::string_view queue, std::size_t most,
                                        Duration visibility) override {
    const auto response = call(queue, "messages",
                               {{"numofmessages", std::to_string(std::min(most, kMostReceived))},
                                {"visibilitytimeout", visibility_in_seconds(visibility, 1s)}},
                               {});
    AID_TRY(unless_failed(response));
    const web::Xml list(response->body, "QueueMessagesList");
    if (!list) {
      return failure(response);
    }
    std::vector<Delivery> deliveries;
    for (const pugi::xml_node message : list.root().children("QueueMessage")) {
      deliveries.push_back({.receipt = {.message_id = message.child_value("MessageId"),
                                        .token = message.child_value("PopReceipt")},
                            .body = message.child_value("MessageText"),
                            .dequeue_count = message.child("DequeueCount").text().as_int()});
    }
    return deliveries;
  }

  std::vector<Result<Receipt>> hide(std::string_view queue,
                                    std::span<const Hiding> messages) override {
    return map_concurrently(messages, kCallsAtOnce, [&](const Hiding& hiding) -> Result<Receipt> {
      const auto response = call(queue, "messages/" + hiding.receipt.message_id,
                                 {{"popreceipt", hiding.receipt.token},
                                  {"visibilitytimeout", visibility_in_seconds(hiding.delay, 0s)}},
                                 {.method = "PUT"});
      AID_TRY(unless_failed(response));
      return Receipt{.message_id = hiding.receipt.message_id,
                     .token = response->header("x-ms-popreceipt")};
    });
  }

  std::vector<Result<>> remove(std::string_view queue, std::span<const Receipt> receipts) override {
    return map_concurrently(receipts, kCallsAtOnce, [&](const Receipt& receipt) {
      return unless_failed(call(queue, "messages/" + receipt.message_id,
                                {{"popreceipt", receipt.token}}, {.method = "DELETE"}));
    });
  }

  Result<std::uint64_t> depth(std::string_view queue) override {
    const auto response = call(queue, "", {{"comp", "metadata"}}, {});
    AID_TRY(unless_failed(response));
    const auto count = parse_unsigned(response->header("x-ms-approximate-messages-count"));
    if (!count) {
      return failure(response);
    }
    return *count;
  }

  Result<> provision(std::string_view queue) override {
    const auto response = call(queue, "", {}, {.method = "PUT"});
    return response && response->error_code == "QueueAlreadyExists" ? Result<>()
                                                                    : unless_failed(response);
  }

  std::unique_ptr<Interface> watch(std::string_view /*queue*/,
                                   std::function<void()> /*hint*/) override {
    return nullptr;
  }

 private:
  Result<web::Response> call(std::string_view queue, std::string_view path,
                             const web::Fields& query, const web::Request& request) {
    return account_->call(queue, path, query, request, Deadline::after(kCallTimeout));
  }

  std::unique_ptr<azure::Account> account_;
};

}  // namespace

Result<std::unique_ptr<Queue>> make_azure_queue(const web::Lookup& settings,
                                                bool allows_shared_key) {
  AID_LET(account, azure::Account::open(settings, azure::Service::kQueue, allows_shared_key));
  return std::make_unique<AzureQueue>(std::move(account));
}

}  // namespace aid::adapters
