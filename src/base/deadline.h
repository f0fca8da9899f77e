#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace aid {

using Duration = std::chrono::milliseconds;
// Processes only measure intervals. The time of day is the database's business.
using Instant = std::chrono::steady_clock::time_point;

[[nodiscard]] inline Instant now() {
  return std::chrono::steady_clock::now();
}

[[nodiscard]] inline Duration since(Instant start) {
  return std::chrono::duration_cast<Duration>(now() - start);
}

// A time allowance that is handed down, so that no inner call outlasts its caller.
class Deadline {
 public:
  [[nodiscard]] static Deadline after(Duration allowance) { return Deadline(now() + allowance); }

  // This one, or an earlier one.
  [[nodiscard]] Deadline within(Duration allowance) const {
    return Deadline(std::min(at_, now() + allowance));
  }

  [[nodiscard]] Instant instant() const { return at_; }
  [[nodiscard]] bool passed() const { return now() >= at_; }
  [[nodiscard]] Duration remaining() const {
    return std::max(Duration::zero(), std::chrono::ceil<Duration>(at_ - now()));
  }

 private:
  explicit Deadline(Instant at) : at_(at) {}

  Instant at_;
};

// Delays that double from `first` up to `longest`.
class Backoff {
 public:
  Backoff(Duration first, Duration longest)
      : first_(std::min(first, longest)), longest_(longest), next_(first_) {}

  Duration next() { return std::exchange(next_, std::min(next_ * 2, longest_)); }
  void reset() { next_ = first_; }

 private:
  Duration first_;
  Duration longest_;
  Duration next_;
};

}  // namespace aid
