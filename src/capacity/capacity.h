#pragma once

#include "capacity/machine.h"
#include "capacity/memory_budget.h"
#include "capacity/turns.h"

// How a worker shares its cores, its memory and its scanner between workspaces.
namespace aid::capacity {

struct Limits {
  std::size_t cores = 1;
  std::uint64_t memory = UINT64_MAX / 4;
  // How many scans the scanner may be sent at once. Zero for one that runs inside this process.
  std::size_t scans = 0;
  // The scanner runs on the same cores, so a scan takes a turn on them too.
  bool scans_use_cores = false;

  // How many files are worth examining at once.
  [[nodiscard]] std::size_t files() const { return cores + (scans_use_cores ? cores : scans); }
};

// Work asks for these in the order of the members. It never waits for one of them while it holds a
// later one.
struct Capacity : Pinned {
  Capacity(Limits given, std::uint64_t largest_step)
      : limits(given),
        large_files({.for_others = 1 + (given.scans_use_cores ? given.cores
                                                              : std::max(given.cores, given.scans)),
                     .most = SIZE_MAX}),
        memory(given.memory, largest_step),
        scanner({.for_short = given.scans - given.scans / 4,
                 .for_others = given.scans - (given.scans + 2) / 4,
                 .most = given.scans}),
        // A short step spends part of its time waiting to be started and to be heard.
        cores({.for_short = given.cores + (given.cores + 1) / 2,
               .for_others = given.cores,
               .most = 4 * given.cores}) {}

  Limits limits;
  // Held from a large file's unpacking to its last scan. If many lay unpacked while they wait for
  // the scanner, the kernel would write them out, and every commit on that disk would stall.
  Turns large_files;
  MemoryBudget memory;
  Turns scanner;
  Turns cores;
};

}  // namespace aid::capacity
