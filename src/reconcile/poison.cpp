#include "reconcile/poison.h"

#include "base/crypto.h"
#include "base/map.h"
#include "jobs/wakeup.h"

namespace aid::reconcile {
namespace {

constexpr std::size_t kBatch = 32;
// How long they stay hidden if this process is killed.
constexpr Duration kVisibility = std::chrono::minutes(2);

Receipt receipt_of(const std::pair<const std::string, std::string>& held) {
  return {.message_id = held.first, .token = held.second};
}

}  // namespace

json::Object describe_poison(const Delivery& message) {
  const auto wakeup = jobs::decode_wakeup(message.body);
  std::string_view cause = wakeup ? "message_names_no_job" : wakeup.error().code;
  if (wakeup && wakeup->event_type == "background_job.needs_attention") {
    cause = "needs_attention";
  }
  return {{"message_id", message.receipt.message_id},
          {"cause", cause},
          {"job_id", wakeup ? json::Value(wakeup->job.text()) : json::Value()},
          {"size", message.body.size()},
          {"sha256", sha256(message.body).hex()}};
}

PoisonReader::~PoisonReader() {
  std::ignore = queue_.hide(kPoisonQueue, map(receipts_, [](const auto& held) {
                              return Hiding{.receipt = receipt_of(held), .delay = {}};
                            }));
}

Result<> PoisonReader::read(std::size_t most,
                            const std::function<Result<>(const Delivery&)>& visit) {
  while (receipts_.size() < most) {
    AID_LET(batch,
            queue_.receive(kPoisonQueue, std::min(kBatch, most - receipts_.size()), kVisibility));
    // On a long read the first messages come round again.
    std::erase_if(batch, [&](const Delivery& message) {
      return !receipts_.insert_or_assign(message.receipt.message_id, message.receipt.token).second;
    });
    if (batch.empty()) {
      break;
    }
    for (const Delivery& message : batch) {
      AID_TRY(visit(message));
    }
  }
  return {};
}

Result<std::size_t> PoisonReader::remove() {
  std::size_t removed = 0;
  while (!receipts_.empty()) {
    std::vector<Receipt> batch;
    while (!receipts_.empty() && batch.size() < kBatch) {
      batch.push_back(receipt_of(*receipts_.begin()));
      receipts_.erase(receipts_.begin());
    }
    for (const Result<>& result : queue_.remove(kPoisonQueue, batch)) {
      if (!result && result.error().fault != Fault::kNotFound) {
        return std::unexpected(result.error());
      }
      removed += result ? 1 : 0;
    }
  }
  return removed;
}

}  // namespace aid::reconcile
