#pragma once

#include <algorithm>
#include <cstddef>

#include "base/deadline.h"

namespace aid::jobs {

// A command costs the database about as much as ten of its rows, so under load a loop lets work
// gather between two passes. Below a few hundred jobs a second it never waits.
class Pace {
 public:
  using Span = std::chrono::microseconds;
  static constexpr Span kLongestPause = std::chrono::milliseconds(20);

  explicit Pace(std::size_t worth_a_pass) : worth_a_pass_(static_cast<Span::rep>(worth_a_pass)) {}

  // How long until enough has gathered again, at the rate at which this pass found its work.
  [[nodiscard]] Span pause_after(std::size_t items, Instant began, Instant ended) {
    constexpr Span kSlowestGap = kLongestPause / 4;
    const Span gap = std::chrono::duration_cast<Span>(began - std::exchange(last_began_, began)) /
                     std::max<Span::rep>(1, static_cast<Span::rep>(items));
    if (items < 2 || gap > kSlowestGap) {
      return Span::zero();
    }
    const auto spent = std::chrono::duration_cast<Span>(ended - began);
    return std::clamp(gap * worth_a_pass_ - spent, Span::zero(), kLongestPause);
  }

 private:
  Span::rep worth_a_pass_;
  Instant last_began_;
};

}  // namespace aid::jobs
