#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "jobs/worker.h"
#include "threads/loop.h"
#include "threads/pace.h"
#include "threads/thread_pool.h"

namespace aid::jobs {

// The threads around a Worker's passes. Destroying it waits for the consumers that are running.
class WorkerService : Pinned {
 public:
  explicit WorkerService(Worker& worker);
  ~WorkerService();

  // Says that the queue may have new messages. Callable from any thread, as are the others.
  void wake() { claiming_.wake(); }

  // Stops claiming. The attempts under way go on, with their leases renewed.
  void begin_drain();
  [[nodiscard]] bool is_drained() const { return claims_resolved_ && worker_.is_idle(); }
  // Whether the drain has needed the database in vain for a whole lease.
  [[nodiscard]] bool is_cut_off() const;

 private:
  void note_room();
  [[nodiscard]] bool runs_short() const;
  void let_slots_free_up(Pace::Span longest);
  Duration claim();
  Duration renew();
  Duration settle();

  Worker& worker_;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> claims_resolved_ = false;
  std::atomic<Instant> claimed_at_ = now();
  std::atomic<Instant> settled_at_ = now();
  std::atomic<Instant> drain_began_at_ = now();
  std::atomic<bool> has_caught_up_ = false;
  Backoff idle_poll_;
  Backoff claim_backoff_;
  Backoff renew_backoff_;
  Backoff settle_backoff_;
  Pace claim_pace_;
  Pace settle_pace_;
  std::mutex mutex_;
  std::condition_variable ran_short_;
  // Attempts that have ended since the last pass that settles.
  std::atomic<std::size_t> ended_ = 0;
  Loop claiming_;
  Loop settling_;
  Loop renewing_;
  ThreadPool slots_;
};

}  // namespace aid::jobs
