#include "scan_server/slot_book.h"

#include "base/metrics.h"

namespace aid::scan_server {
namespace {

constexpr metrics::Gauge kInFlight{"aid_direct_scans_in_flight",
                                   "Files that are arriving or being scanned."};

}  // namespace

SlotBook::SlotBook(std::size_t slots) : slots_{.in_all = slots}, free_(slots) {
  kInFlight.set(0);
}

std::unique_ptr<Slot> SlotBook::take(const capacity::Claimant& claimant) {
  Waiter waiter{.party = claimant.party};
  std::unique_lock lock(mutex_);
  waiters_.push_back(&waiter);
  admit_waiters();
  const Result<> granted = waiter.request.await(lock, claimant, {});
  waiters_.remove(&waiter);
  return granted ? std::make_unique<Slot>(*this, claimant.party) : nullptr;
}

void SlotBook::give_back(const std::string& party) {
  const std::lock_guard lock(mutex_);
  ++free_;
  if (--held_[party] == 0) {
    held_.erase(party);
  }
  admit_waiters();
}

std::size_t SlotBook::held_by(const std::string& party) const {
  const auto held = held_.find(party);
  return held == held_.end() ? 0 : held->second;
}

// The party that holds the fewest goes first. If it is refused, so is every other.
void SlotBook::admit_waiters() {
  while (!waiters_.empty()) {
    const auto next = std::ranges::min_element(
        waiters_, {}, [this](const Waiter* waiter) { return held_by(waiter->party); });
    Waiter& waiter = **next;
    if (!slots_.admit(held_by(waiter.party), free_)) {
      break;
    }
    --free_;
    ++held_[waiter.party];
    waiters_.erase(next);
    waiter.request.grant();
  }
  kInFlight.set(slots_.in_all - free_);
}

}  // namespace aid::scan_server
