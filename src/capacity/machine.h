#pragma once

#include <cstdint>
#include <string>

namespace aid::capacity {

// What this process may use, within the limits of its container or systemd unit.
struct Machine {
  std::size_t cores = 1;
  // Whether other processes here may use further cores.
  bool has_cpu_quota = false;
  std::uint64_t memory = 0;

  // The arguments are for tests.
  [[nodiscard]] static Machine measure(const std::string& memberships = "/proc/self/cgroup",
                                       const std::string& hierarchy = "/sys/fs/cgroup");
};

}  // namespace aid::capacity
