#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>

#include "base/deadline.h"
#include "base/result.h"

namespace aid::capacity {

// Whose work asks for capacity, and how long that is worth waiting for.
struct Claimant {
  // Capacity is shared between parties. For a worker each workspace is one.
  std::string party;
  Deadline deadline;
  // Stop is requested once the result is of no use.
  std::stop_token abandoned;

  // Fails once the work is not worth going on with.
  [[nodiscard]] Result<> check() const {
    if (deadline.passed()) {
      return fail(Fault::kTimeout, "attempt_timeout");
    }
    if (abandoned.stop_requested()) {
      return fail(Fault::kConflict, "attempt_abandoned");
    }
    return {};
  }
};

// Called if a request is not granted at once.
using BeforeWaiting = std::function<void()>;

// A request that another thread may grant. Both hold the same mutex.
class Request {
 public:
  void grant() {
    is_granted_ = true;
    granted_.notify_one();
  }

  [[nodiscard]] Result<> await(std::unique_lock<std::mutex>& lock, const Claimant& claimant,
                               const BeforeWaiting& before_waiting) {
    if (!is_granted_ && before_waiting) {
      lock.unlock();
      before_waiting();
      lock.lock();
    }
    while (!is_granted_) {
      AID_TRY(claimant.check());
      granted_.wait_until(lock, claimant.abandoned, claimant.deadline.instant(),
                          [this] { return is_granted_; });
    }
    return {};
  }

 private:
  bool is_granted_ = false;
  std::condition_variable_any granted_;
};

}  // namespace aid::capacity
