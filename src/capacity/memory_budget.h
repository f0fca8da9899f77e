#pragma once

#include <cstdint>
#include <list>
#include <map>

#include "base/interface.h"
#include "capacity/claimant.h"

namespace aid::capacity {

class Allowance;

// Shares out memory between steps of work that may find, halfway, that they need more. One step at
// a time has the reserve, which is as large as any step may get. That step can always finish, so
// steps that wait with memory in hand never wait for each other. The rest is a pool, of which no
// party takes more than it leaves. Callable from any thread.
class MemoryBudget : Pinned {
 public:
  // `largest_step` is lowered to three quarters of `total`, if it is more.
  MemoryBudget(std::uint64_t total, std::uint64_t largest_step);

  [[nodiscard]] std::uint64_t largest_step() const { return reserve_; }

 private:
  friend class Allowance;

  struct Waiter {
    Allowance& allowance;
    std::uint64_t size = 0;
    Request request;
  };

  // The caller of these holds the mutex.
  [[nodiscard]] std::uint64_t pooled_by(const std::string& party) const;
  [[nodiscard]] bool try_to_grant(Allowance& allowance, std::uint64_t size);
  void leave_pool(const Allowance& allowance);
  void grant_waiters();

  std::uint64_t reserve_;
  std::mutex mutex_;
  // Of the pool.
  std::uint64_t free_;
  std::map<std::string, std::uint64_t> pooled_;
  const Allowance* has_reserve_ = nullptr;
  std::list<Waiter*> waiters_;
};

// What one step may use. It is nothing at first, and goes back when it is destroyed.
class Allowance : Pinned {
 public:
  Allowance(MemoryBudget& budget, const Claimant& claimant)
      : budget_(budget), claimant_(claimant) {}
  ~Allowance();

  // It grows no further than the budget's largest step.
  [[nodiscard]] Result<> grow_to(std::uint64_t size, const BeforeWaiting& before_waiting = {});
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  friend class MemoryBudget;

  MemoryBudget& budget_;
  const Claimant& claimant_;
  std::uint64_t size_ = 0;
};

}  // namespace aid::capacity
