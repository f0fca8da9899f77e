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

MemoryBudget::MemoryBudget(std::uint64_t total, std::uint64_t largest_step)
    : reserve_(std::min(largest_step, total / 4 * 3)), free_(total - reserve_) {
  kBudget.set(total);
  kWaits.add(0);
}

std::uint64_t MemoryBudget::pooled_by(const std::string& party) const {
  const auto found = pooled_.find(party);
  return found == pooled_.end() ? 0 : found->second;
}

bool MemoryBudget::try_to_grant(Allowance& allowance, std::uint64_t size) {
  if (has_reserve_ != &allowance) {
    const std::uint64_t more = size - allowance.size_;
    if (pooled_by(allowance.claimant_.party) + 2 * more <= free_) {
      pooled_[allowance.claimant_.party] += more;
      free_ -= more;
    } else if (has_reserve_ == nullptr) {
      leave_pool(allowance);
      has_reserve_ = &allowance;
    } else {
      return false;
    }
  }
  allowance.size_ = size;
  return true;
}

void MemoryBudget::leave_pool(const Allowance& allowance) {
  const std::string& party = allowance.claimant_.party;
  free_ += allowance.size_;
  if ((pooled_[party] -= allowance.size_) == 0) {
    pooled_.erase(party);
  }
}

void MemoryBudget::grant_waiters() {
  // The sort is stable, so within a party the oldest request comes first.
  waiters_.sort([this](const Waiter* one, const Waiter* other) {
    return pooled_by(one->allowance.claimant_.party) < pooled_by(other->allowance.claimant_.party);
  });
  // A step that moves to the reserve makes room for those before it.
  while (waiters_.remove_if([this](Waiter* waiter) {
    const bool is_granted = try_to_grant(waiter->allowance, waiter->size);
    if (is_granted) {
      waiter->request.grant();
    }
    return is_granted;
  }) > 0) {
  }
}

Allowance::~Allowance() {
  const std::lock_guard lock(budget_.mutex_);
  if (budget_.has_reserve_ == this) {
    budget_.has_reserve_ = nullptr;
  } else {
    budget_.leave_pool(*this);
  }
  budget_.grant_waiters();
}

Result<> Allowance::grow_to(std::uint64_t size, const BeforeWaiting& before_waiting) {
  MemoryBudget::Waiter waiter{.allowance = *this,
                              .size = std::max(size_, std::min(size, budget_.reserve_))};
  std::unique_lock lock(budget_.mutex_);
  budget_.waiters_.push_back(&waiter);
  budget_.grant_waiters();
  Result<> granted = waiter.request.await(lock, claimant_, [&] {
    kWaits.add(1);
    if (before_waiting) {
      before_waiting();
    }
  });
  budget_.waiters_.remove(&waiter);
  return granted;
}

}  // namespace aid::capacity
