#pragma once

#include <span>
#include <string>
#include <vector>

#include "contracts/queue.h"

namespace aid::jobs {

// What to do with messages that a worker is done with, gathered so that it takes one call of each.
struct Dispositions {
  std::vector<Receipt> acknowledged;
  std::vector<Hiding> deferred;
};

// A worker's view of its queue. Only receive can fail: a message that could not be deleted or
// hidden just comes again, and the job's row then says what to do. Callable from any thread.
class Inbox {
 public:
  Inbox(Queue& queue, std::string_view kind) : queue_(queue), name_(queue_of_kind(kind)) {}

  [[nodiscard]] Result<std::vector<Delivery>> receive(std::size_t most, Duration visibility) const;

  void apply(const Dispositions& dispositions) const;

  // Keeps the messages hidden, and replaces their receipts with the new ones.
  void extend(std::span<Receipt* const> receipts, Duration visibility) const;

  // For a message that no job answers to. Its body is the only evidence, so it is deleted only
  // after the poison queue has its copy.
  void preserve_as_poison(const Delivery& delivery, std::string_view category) const;

 private:
  Queue& queue_;
  std::string name_;
};

}  // namespace aid::jobs
