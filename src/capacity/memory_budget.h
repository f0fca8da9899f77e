#pragma once

#include <cstdint>
#include <list>
#include <map>

#include "base/interface.h"
#include "base/units.h"
#include "capacity/claimant.h"

namespace aid::capacity {

class Allowance;

// Shares out memory between steps of work. Small steps have a pool of their own, so that they never
// wait for large ones. No step waits with memory in hand, so the steps cannot deadlock. Callable
// from any thread.
class MemoryBudget : Pinned {
 public:
  static constexpr std::uint64_t kSmallStep = 24 * kMiB;
  static constexpr std::uint64_t kLeastTotal = 8 * kSmallStep;

  // `largest_step` is lowered to three quarters of `total`, if it is more.
  MemoryBudget(std::uint64_t total, std::uint64_t largest_step);

  [[nodiscard]] std::uint64_t largest_step() const { return largest_step_; }

 private:
  friend class Allowance;

  struct Waiter {
    Allowance& allowance;
    std::uint64_t size = 0;
    Request request;
  };

  // The caller of its functions holds the mutex.
  struct Pool {
    std::uint64_t free = 0;
    std::map<std::string, std::uint64_t> held;
    // A party that has been served goes to the back, with all of its waiters.
    std::list<Waiter*> waiters;

    [[nodiscard]] std::uint64_t held_by(const std::string& party) const;
    // `own` is what the step has here already.
    [[nodiscard]] bool admits(const std::string& party, std::uint64_t own,
                              std::uint64_t size) const;
    void add(Allowance& allowance, std::uint64_t size);
    void remove(Allowance& allowance);
    void grant_waiters();
  };

  [[nodiscard]] Pool& pool_for(std::uint64_t size) { return size <= kSmallStep ? small_ : large_; }

  std::uint64_t largest_step_;
  std::mutex mutex_;
  Pool small_;
  Pool large_;
};

// What one step may use. It is nothing at first, and goes back when it is destroyed. It is never
// more than the budget's largest step, whatever is asked for.
class Allowance : Pinned {
 public:
  Allowance(MemoryBudget& budget, const Claimant& claimant)
      : budget_(budget), claimant_(claimant) {}
  ~Allowance();

  // For one that is nothing yet.
  [[nodiscard]] Result<> take(std::uint64_t size, const BeforeWaiting& before_waiting = {});
  // Does not wait. A step that is refused must give up what it has, and start again.
  [[nodiscard]] bool grow_to(std::uint64_t size);
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  friend class MemoryBudget;

  MemoryBudget& budget_;
  const Claimant& claimant_;
  std::uint64_t size_ = 0;
};

}  // namespace aid::capacity
