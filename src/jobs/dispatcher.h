#pragma once

#include <atomic>
#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "contracts/queue.h"
#include "db/database.h"
#include "jobs/step_monitor.h"
#include "jobs/wakeup.h"
#include "threads/loop.h"
#include "threads/pace.h"

namespace aid::jobs {

struct DispatcherOptions {
  Duration claim = std::chrono::seconds(30);
  std::size_t batch = 256;
  // The queue is the database's own, so that one transaction can do all the steps.
  bool relays = false;
};

struct DispatchCounts {
  std::size_t sent = 0;
  std::size_t failed = 0;
  // Not sent, because another dispatcher had taken the row over.
  std::size_t skipped = 0;
  // Sent, but not recorded as such. It may be sent again, which workers take in their stride.
  std::size_t ambiguous = 0;
  bool window_is_full = false;
};

// Moves committed outbox rows to their queues. Any number may run at once.
class Dispatcher {
 public:
  Dispatcher(db::Database& database, Queue& queue, DispatcherOptions options)
      : database_(database), queue_(queue), options_(options) {}

  // Claims one batch and sends it. If it fails, its claims expire and any dispatcher resumes.
  [[nodiscard]] Result<DispatchCounts> run_pass();

  // What keeps it from its work. Callable from any thread, and does not block.
  [[nodiscard]] Faults faults() const;

 private:
  struct Event {
    Wakeup wakeup;
    std::string queue;
    std::int64_t attempt = 0;
    std::string correlation_id;

    [[nodiscard]] log::Field about() const;
  };

  [[nodiscard]] static Event event_of(const db::Row& row);
  [[nodiscard]] Result<DispatchCounts> dispatch();
  [[nodiscard]] Result<DispatchCounts> relay();
  [[nodiscard]] Result<DispatchCounts> claim_and_send();
  [[nodiscard]] Result<> send_together(ClaimToken token, std::span<const Event> group,
                                       DispatchCounts& counts);
  [[nodiscard]] Result<std::vector<Event>> renew(ClaimToken token, std::span<const Event> group);

  db::Database& database_;
  Queue& queue_;
  DispatcherOptions options_;
  StepMonitor passes_{StepMonitor::kOfAPass};
  std::atomic<Instant> queue_is_down_until_;
};

// Runs passes until it is destroyed.
class DispatcherService {
 public:
  explicit DispatcherService(Dispatcher& dispatcher);

  // Says that the outbox may have new rows. Callable from any thread.
  void wake() { loop_.wake(); }

 private:
  Duration run_pass();

  Dispatcher& dispatcher_;
  Backoff idle_poll_;
  Backoff after_failure_;
  Backoff while_window_is_full_;
  Pace pace_;
  Loop loop_;
};

}  // namespace aid::jobs
