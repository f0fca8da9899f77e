#include "capacity/memory_budget.h"

#include <algorithm>

#include "base/metrics.h"

namespace aid::capacity {
namespace {

constexpr metrics::Gauge kBudget{"aid_memory_budget_bytes",
                                 "What a worker's children and scans may use together."};
constexpr metrics::Counter kWaits{"aid_memory_waits_total",
                                  "Children and scans that had to wait for memory."};

}  // namespace

MemoryBudget::MemoryBudget(std::uint64_t total, std::uint64_t largest_step) {
  total = std::max(total, kLeastTotal);
  largest_step_ = std::min(largest_step, total / 4 * 3);
  small_.free = std::max(total / 8, 2 * kSmallStep);
  large_.free = total - small_.free;
  kBudget.set(total);
  kWaits.add(0);
}

std::uint64_t MemoryBudget::Pool::held_by(const std::string& party) const {
  const auto found = held.find(party);
  return found == held.end() ? 0 : found->second;
}

// Several steps of one party leave a third of what they could have.
bool MemoryBudget::Pool::admits(const std::string& party, std::uint64_t own,
                                std::uint64_t size) const {
  const std::uint64_t more = size - own;
  const std::uint64_t of_party = held_by(party);
  return more <= free && (of_party == own || of_party + more <= 2 * (free - more));
}

void MemoryBudget::Pool::add(Allowance& allowance, std::uint64_t size) {
  held[allowance.claimant_.party] += size;
  free -= size;
  allowance.size_ = size;
}

void MemoryBudget::Pool::remove(Allowance& allowance) {
  const std::string& party = allowance.claimant_.party;
  free += allowance.size_;
  held[party] -= std::exchange(allowance.size_, 0);
  if (held[party] == 0) {
    held.erase(party);
  }
}

void MemoryBudget::Pool::grant_waiters() {
  const auto party_of = [](const Waiter* waiter) -> const std::string& {
    return waiter->allowance.claimant_.party;
  };
  while (true) {
    // What becomes free is saved up for a party that has nothing, or a large step would starve.
    auto next = std::ranges::find_if(
        waiters, [&](const Waiter* one) { return held_by(party_of(one)) == 0; });
    if (next == waiters.end()) {
      next = std::ranges::find_if(
          waiters, [&](const Waiter* one) { return admits(party_of(one), 0, one->size); });
    }
    if (next == waiters.end() || (*next)->size > free) {
      return;
    }
    Waiter* served = *next;
    waiters.erase(next);
    waiters.sort([&](const Waiter* one, const Waiter* other) {
      return party_of(one) != party_of(served) && party_of(other) == party_of(served);
    });
    add(served->allowance, served->size);
    served->request.grant();
  }
}

Allowance::~Allowance() {
  const std::lock_guard lock(budget_.mutex_);
  MemoryBudget::Pool& pool = budget_.pool_for(size_);
  pool.remove(*this);
  pool.grant_waiters();
}

Result<> Allowance::take(std::uint64_t size, const BeforeWaiting& before_waiting) {
  MemoryBudget::Waiter waiter{.allowance = *this, .size = std::min(size, budget_.largest_step_)};
  MemoryBudget::Pool& pool = budget_.pool_for(waiter.size);
  std::unique_lock lock(budget_.mutex_);
  // A party that has no other waiter has not been served lately, and goes before those that hold
  // some.
  const auto holds_some = [&](const MemoryBudget::Waiter* one) {
    return pool.held_by(one->allowance.claimant_.party) > 0;
  };
  const bool is_newcomer = pool.held_by(claimant_.party) == 0 &&
                           std::ranges::none_of(pool.waiters, [&](const auto* one) {
                             return one->allowance.claimant_.party == claimant_.party;
                           });
  pool.waiters.insert(
      is_newcomer ? std::ranges::find_if(pool.waiters, holds_some) : pool.waiters.end(), &waiter);
  pool.grant_waiters();
  Result<> granted = waiter.request.await(lock, claimant_, [&] {
    kWaits.add(1);
    if (before_waiting) {
      before_waiting();
    }
  });
  if (pool.waiters.remove(&waiter) > 0) {
    pool.grant_waiters();
  }
  return granted;
}

bool Allowance::grow_to(std::uint64_t size) {
  size = std::max(size_, std::min(size, budget_.largest_step_));
  const std::lock_guard lock(budget_.mutex_);
  MemoryBudget::Pool& from = budget_.pool_for(size_);
  MemoryBudget::Pool& to = budget_.pool_for(size);
  const bool is_being_saved_up =
      &from != &to && std::ranges::any_of(to.waiters, [&](const auto* one) {
        return to.held_by(one->allowance.claimant_.party) == 0;
      });
  if (size != size_ &&
      (is_being_saved_up || !to.admits(claimant_.party, &from == &to ? size_ : 0, size))) {
    return false;
  }
  from.remove(*this);
  to.add(*this, size);
  from.grant_waiters();
  return true;
}

}  // namespace aid::capacity
