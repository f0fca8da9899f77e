#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace aid::jobs {

// How many attempts a worker runs at once.
struct Slots {
  std::size_t in_all = 1;
  std::size_t for_a_workspace = SIZE_MAX;
  // A workspace gets this many, and one more for each of its jobs that has just ended. Slow jobs
  // then wait in the queue, where no deadline runs and another worker can take them.
  std::size_t at_first = SIZE_MAX;

  // Whether a workspace that holds some may take one of those that are free. It always leaves some,
  // so that another workspace's job need not wait for its long ones. Alone it gets three quarters.
  [[nodiscard]] bool admit(std::size_t held, std::size_t free, std::size_t just_ended = 0) const {
    constexpr std::size_t kHeldForEachFree = 3;
    if (free == 0 || held >= for_a_workspace || held - std::min(held, just_ended) >= at_first) {
      return false;
    }
    return held == 0 || in_all <= kHeldForEachFree || held < kHeldForEachFree * (free - 1);
  }
};

}  // namespace aid::jobs
