#pragma once

#include <cstddef>
#include <cstdint>

namespace aid::jobs {

// How many attempts a worker runs at once.
struct Slots {
  std::size_t in_all = 1;
  std::size_t for_a_workspace = SIZE_MAX;

  // Whether a workspace that holds some may take one of those that are free. It always leaves some,
  // so that another workspace's job need not wait for its long ones. Alone it gets three quarters.
  [[nodiscard]] bool admit(std::size_t held, std::size_t free) const {
    constexpr std::size_t kHeldForEachFree = 3;
    if (free == 0 || held >= for_a_workspace) {
      return false;
    }
    return held == 0 || in_all <= kHeldForEachFree || held < kHeldForEachFree * (free - 1);
  }
};

}  // namespace aid::jobs
