#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "base/log.h"
#include "contracts/queue.h"
#include "jobs/consumer.h"
#include "jobs/job_commands.h"
#include "jobs/slots.h"

namespace aid::jobs {

// One leased run of a job, from its grant until the database has its result.
struct Attempt {
  Lease lease;
  Grant grant;
  std::stop_source abandon;
  bool alone = false;
  // The ids for its log lines.
  log::Field about;
  Instant granted_at = now();
  // Only the thread that settles touches this, so the newest receipt is always used.
  Receipt receipt;
};

using AttemptPtr = std::shared_ptr<Attempt>;

struct EndedAttempt {
  AttemptPtr attempt;
  Result<std::string> result;
};

// Where each of a worker's attempts stands. Callable from any thread.
class Attempts {
 public:
  explicit Attempts(Slots slots) : slots_(slots) {}

  // None while an attempt runs alone or is overdue, or while results pile up.
  [[nodiscard]] std::size_t free_slots() const;
  // Which of some jobs get the free slots, by their places in a list of their workspaces. The next
  // slot goes to the earliest job of the workspace that holds the fewest.
  [[nodiscard]] std::vector<std::size_t> share_out(std::span<const WorkspaceId> wanting) const;
  [[nodiscard]] bool empty() const;
  // Whether a consumer is still running `grace` after its deadline.
  [[nodiscard]] bool any_stuck(Duration grace) const;

  void add(AttemptPtr attempt);
  // Null if none waits for a thread.
  [[nodiscard]] AttemptPtr start_next();
  void free_slot(const AttemptPtr& attempt);
  // Only the first result of an attempt counts.
  void end(const AttemptPtr& attempt, Result<std::string> result);

  [[nodiscard]] std::vector<AttemptPtr> leased() const;
  [[nodiscard]] std::vector<EndedAttempt> ended() const;
  // Notes a renewal, for the attempt's message to follow.
  void mark_renewed(const AttemptPtr& attempt);
  [[nodiscard]] std::vector<AttemptPtr> take_renewed();
  // Releases an attempt whose token is gone, and says so, unless it has ended: then its own report
  // may be what took the token.
  [[nodiscard]] bool release_if_running(const AttemptPtr& attempt);
  // Forgets an attempt whose lease is over. It keeps its slot until its consumer returns.
  void release(const AttemptPtr& attempt);

 private:
  // The caller of these holds the mutex.
  [[nodiscard]] bool is_running(const AttemptPtr& attempt) const;
  void forget(const AttemptPtr& attempt);

  Slots slots_;
  mutable std::mutex mutex_;
  std::deque<AttemptPtr> unstarted_;
  std::vector<AttemptPtr> in_slots_;
  std::vector<AttemptPtr> leased_;
  std::vector<AttemptPtr> renewed_;
  std::vector<EndedAttempt> ended_;
  // When the last slots became free, and whose they were.
  std::deque<std::pair<Instant, WorkspaceId>> freed_;
};

}  // namespace aid::jobs
