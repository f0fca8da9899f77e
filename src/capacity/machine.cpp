#include "capacity/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "base/file.h"
#include "base/text.h"

namespace aid::capacity {
namespace {

using Path = std::filesystem::path;

// The folders of this process's control group and of those above it, whose limits hold too.
std::vector<Path> groups_of(std::string_view memberships, const Path& hierarchy) {
  std::vector<Path> folders;
  for (const std::string_view line : split(memberships, '\n')) {
    // ID:CONTROLLERS:PATH. Version 1 has a folder for each list of controllers.
    const auto [controllers, path] = cut(cut(line, ':').second, ':');
    folders.push_back(hierarchy / controllers);
    for (const Path& step : Path(path).relative_path()) {
      folders.push_back(folders.back() / step);
    }
  }
  return folders;
}

// Empty where there is no limit, which the kernel writes as "max" or -1.
std::optional<std::uint64_t> number_in(const Path& file, std::size_t place = 0) {
  const std::string text = read_small_file(file).value_or("");
  const auto words = split(trim(text), ' ');
  return place < words.size() ? parse_unsigned(words[place]) : std::nullopt;
}

}  // namespace

Machine Machine::measure(const std::string& memberships, const std::string& hierarchy) {
  cpu_set_t allowed{};
  const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                         ? CPU_COUNT(&allowed)
                         : sysconf(_SC_NPROCESSORS_ONLN);
  Machine machine{
      .cores = static_cast<std::size_t>(std::max(cores, 1L)),
      .memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  const auto limit_cores = [&](auto quota, auto period) {
    if (quota > 0U && period > 0U && *quota < machine.cores * *period) {
      machine.cores = (*quota + *period - 1) / *period;
      machine.has_cpu_quota = true;
    }
  };
  for (const Path& group : groups_of(read_small_file(memberships).value_or(""), hierarchy)) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      machine.memory = std::min(machine.memory, number_in(group / name).value_or(UINT64_MAX));
    }
    limit_cores(number_in(group / "cpu.max"), number_in(group / "cpu.max", 1));
    limit_cores(number_in(group / "cpu.cfs_quota_us"), number_in(group / "cpu.cfs_period_us"));
  }
  return machine;
}

}  // namespace aid::capacity
