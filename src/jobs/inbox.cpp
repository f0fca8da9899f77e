#include "jobs/inbox.h"

#include "base/crypto.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/log.h"
#include "base/map.h"

namespace aid::jobs {
namespace {

// A stale receipt is no fault: another worker has the message now.
template <typename T>
void report_faults(std::string_view event, const std::vector<Result<T>>& results) {
  for (const auto& result : results) {
    if (!result && result.error().fault != Fault::kNotFound) {
      log::warning(event, {result.error()});
      return;
    }
  }
}

// For a body that the poison queue refuses, and that would otherwise come back for ever.
std::string excerpt_of(std::string_view body) {
  constexpr std::size_t kKept = 16'000;
  return json::serialize(json::Object{{"cutFromSize", body.size()},
                                      {"sha256", sha256(body).hex()},
                                      {"startBase64", to_base64(body.substr(0, kKept))}});
}

}  // namespace

Result<std::vector<Delivery>> Inbox::receive(std::size_t most, Duration visibility) const {
  auto received = queue_.receive(name_, most, visibility);
  // A queue in the database can fail while the rest of the database works.
  if (!received && received.error().code != "database_unavailable") {
    received.error().code = "queue_unavailable";
  }
  return received;
}

void Inbox::apply(const Dispositions& dispositions) const {
  report_faults("messages_not_deleted", queue_.remove(name_, dispositions.acknowledged));
  report_faults("messages_not_deferred", queue_.hide(name_, dispositions.deferred));
}

void Inbox::extend(std::span<Receipt* const> receipts, Duration visibility) const {
  const auto hidings = map(receipts, [&](const Receipt* receipt) {
    return Hiding{.receipt = *receipt, .delay = visibility};
  });
  const auto renewed = queue_.hide(name_, hidings);
  report_faults("visibility_not_renewed", renewed);
  for (std::size_t i = 0; i < receipts.size(); ++i) {
    *receipts[i] = renewed[i].value_or(*receipts[i]);
  }
}

void Inbox::preserve_as_poison(const Delivery& delivery, std::string_view category) const {
  const auto about = log::Field::group({{"reason", category},
                                        {"body_size", delivery.body.size()},
                                        {"body_sha256", sha256(delivery.body).hex()},
                                        {"dequeue_count", delivery.dequeue_count}});
  auto copied = queue_.send(kPoisonQueue, {&delivery.body, 1}).at(0);
  if (!copied && copied.error().fault == Fault::kInvalid) {
    const std::string excerpt = excerpt_of(delivery.body);
    copied = queue_.send(kPoisonQueue, {&excerpt, 1}).at(0);
  }
  if (!copied) {
    log::error("poison_message_not_copied", {about, copied.error()});
    return;
  }
  log::error("poison_on_arrival", {about});
  apply({.acknowledged = {delivery.receipt}});
}

}  // namespace aid::jobs
