#pragma once

#include <functional>
#include <map>

#include "base/json.h"
#include "contracts/queue.h"

namespace aid::reconcile {

// What may be shown of a poison message: never its body.
[[nodiscard]] json::Object describe_poison(const Delivery& message);

// Holds messages of the poison queue, and gives back those that it has not removed when it ends.
class PoisonReader : Pinned {
 public:
  explicit PoisonReader(Queue& queue) : queue_(queue) {}
  ~PoisonReader();

  // Shows `visit` up to `most` messages, each once.
  [[nodiscard]] Result<> read(std::size_t most,
                              const std::function<Result<>(const Delivery&)>& visit);
  // Deletes those that were read, and says how many.
  [[nodiscard]] Result<std::size_t> remove();

 private:
  Queue& queue_;
  // By message id.
  std::map<std::string, std::string> receipts_;
};

}  // namespace aid::reconcile
