#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/interface.h"
#include "base/result.h"

namespace aid {

inline constexpr std::string_view kPoisonQueue = "aid-poison";

[[nodiscard]] inline std::string queue_of_kind(std::string_view kind) {
  return std::string("aid-").append(kind);
}

// The right to hide or delete one delivery of a message.
struct Receipt {
  std::string message_id;
  std::string token;
};

struct Delivery {
  Receipt receipt;
  std::string body;
  // For diagnostics only. A new copy of a message starts again, so it is no retry budget.
  int dequeue_count = 0;
};

struct Hiding {
  Receipt receipt;
  Duration delay;
};

// Named queues that deliver at least once, in no promised order. Callable from any thread.
// Calls that take many items return one result for each, in order. A stale receipt is kNotFound.
class Queue : public Interface {
 public:
  // How many sends of one call start together.
  [[nodiscard]] virtual std::size_t sends_at_once() const = 0;
  // A send that failed may still have arrived. A body that can never be sent is kInvalid.
  [[nodiscard]] virtual std::vector<Result<>> send(std::string_view queue,
                                                   std::span<const std::string> bodies) = 0;

  // Takes up to `most` messages without waiting, and hides them for `visibility`.
  [[nodiscard]] virtual Result<std::vector<Delivery>> receive(std::string_view queue,
                                                              std::size_t most,
                                                              Duration visibility) = 0;
  // Makes each message visible after its delay. The returned receipt replaces the given one.
  [[nodiscard]] virtual std::vector<Result<Receipt>> hide(std::string_view queue,
                                                          std::span<const Hiding> messages) = 0;
  [[nodiscard]] virtual std::vector<Result<>> remove(std::string_view queue,
                                                     std::span<const Receipt> receipts) = 0;

  // Hidden messages count too. It may be too high, but never too low.
  [[nodiscard]] virtual Result<std::uint64_t> depth(std::string_view queue) = 0;

  // Creates it unless it is there. No process calls it, only a deployment.
  [[nodiscard]] virtual Result<> provision(std::string_view /*queue*/) { return {}; }

  // Calls `hint`, for as long as the result lives, when messages may have arrived. Hints can be
  // missed, and a queue may give none, so receivers poll as well.
  [[nodiscard]] virtual std::unique_ptr<Interface> watch(std::string_view queue,
                                                         std::function<void()> hint) = 0;
};

}  // namespace aid
