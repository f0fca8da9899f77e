#pragma once

#include <algorithm>
#include <cstddef>
#include <thread>

#include "base/deadline.h"

namespace aid {

// A command costs the database about as much as ten of its rows, so under load a loop lets work
// gather between two passes. It never waits where that would gather fewer than four.
class Pace {
 public:
  using Span = std::chrono::microseconds;

  Pace(std::size_t worth_a_pass, Span longest_pause)
      : worth_a_pass_(static_cast<Span::rep>(worth_a_pass)), longest_pause_(longest_pause) {}

  // How long until enough has gathered again, at the rate at which this pass found its work.
  [[nodiscard]] Span pause_after(std::size_t items, Instant began, Instant ended) {
    const auto gathering =
        std::chrono::duration_cast<Span>(began - std::exchange(last_began_, began));
    if (items < 2) {
      return Span::zero();
    }
    const Span gap = gathering / static_cast<Span::rep>(items);
    const auto spent = std::chrono::duration_cast<Span>(ended - began);
    return 4 * gap > longest_pause_
               ? Span::zero()
               : std::clamp(gap * worth_a_pass_ - spent, Span::zero(), longest_pause_);
  }

  // Call it at the end of each pass.
  void rest(std::size_t items, Instant began) {
    std::this_thread::sleep_for(pause_after(items, began, now()));
  }

 private:
  Span::rep worth_a_pass_;
  Span longest_pause_;
  Instant last_began_;
};

}  // namespace aid
