#pragma once

#include <algorithm>
#include <optional>

#include "base/deadline.h"

namespace aid::adapters {

// Says how far back a receive looks. While a transaction is open anywhere, the index keeps every
// deleted message, and a receive from its start has to step over them all.
//
// It is only a shortcut. A sweep from the start finds what was committed late or moved by a clock.
class QueueCursor {
 public:
  explicit QueueCursor(Duration sweep_every) : sweep_every_(sweep_every) {}

  // Empty for a sweep.
  [[nodiscard]] std::optional<Duration> lookback(Instant at) const {
    constexpr Duration kForSlowCommits = std::chrono::milliseconds(500);
    if (at >= next_sweep_at_) {
      return std::nullopt;
    }
    return std::chrono::ceil<Duration>(at - position_) + kForSlowCommits;
  }

  // After a receive. Nothing that it left has been visible for longer than `left_for`.
  void advance(Instant began, Instant ended, Duration left_for) {
    constexpr int kRestPerSweep = 20;
    if (!lookback(began)) {
      const auto rest = std::chrono::duration_cast<Duration>((ended - began) * kRestPerSweep);
      next_sweep_at_ = began + std::clamp(rest, sweep_every_, sweep_every_ * 10);
    }
    position_ = began - left_for;
  }

 private:
  Duration sweep_every_;
  Instant next_sweep_at_ = Instant::min();
  Instant position_;
};

}  // namespace aid::adapters
