#include "consumers/scan/showings.h"

#include <unistd.h>

#include <algorithm>

#include "base/units.h"

namespace aid::scan {

std::uint64_t Showing::size() const {
  std::uint64_t total = filler;
  for (const Stretch& stretch : stretches) {
    total += stretch.size;
  }
  return total;
}

std::vector<Showing> plan_showings(const Inspection& inspection, Stretch input,
                                   std::uint64_t largest) {
  // An engine counts what it finds inside against its limits too.
  const std::uint64_t room = std::min(16 * kMiB, largest / 2);
  std::vector<Showing> alone;
  std::vector<Showing> shared;
  std::uint64_t filled = 0;
  const auto share = [&](const Stretch& stretch) {
    if (shared.empty() || filled + stretch.size > room) {
      shared.push_back({.filler = inspector::kFillerSize});
      filled = inspector::kFillerSize;
    }
    shared.back().stretches.push_back(stretch);
    filled += stretch.size;
  };

  if (inspection.input_behind_filler) {
    share(input);
  }
  for (const inspector::Part& part : inspection.parts) {
    const Stretch stretch{.file = &inspection.scratch, .offset = part.offset, .size = part.size};
    if (part.alone != 0) {
      alone.push_back({.stretches = {stretch}});
    }
    if (part.behind_filler != 0) {
      share(stretch);
    }
  }
  alone.insert(alone.end(), shared.begin(), shared.end());
  return alone;
}

Result<std::size_t> ShowingStream::read(std::span<char> buffer) {
  if (rest_.filler > 0) {
    const std::size_t size = std::min(buffer.size(), rest_.filler);
    std::ranges::fill(buffer.first(size), '\0');
    rest_.filler -= size;
    return size;
  }
  if (current_ == rest_.stretches.size()) {
    return 0;
  }
  Stretch& stretch = rest_.stretches[current_];
  const ssize_t size =
      pread(stretch.file->get(), buffer.data(), std::min(buffer.size(), stretch.size),
            static_cast<off_t>(stretch.offset));
  if (size <= 0) {
    return fail(Fault::kInternal, "scan_incomplete", "an unpacked part cannot be read back");
  }
  stretch.offset += size;
  stretch.size -= size;
  current_ += stretch.size == 0 ? 1 : 0;
  return size;
}

}  // namespace aid::scan
