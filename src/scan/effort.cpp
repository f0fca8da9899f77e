#include "scan/effort.h"

#include "base/units.h"

namespace aid::scan {
namespace {

// ClamAV decodes each picture for its fuzzy hash, and gives up on one of more than 512 MiB.
constexpr std::uint64_t kBytesPerPixel = 8;
constexpr std::uint64_t kLargestDecoded = 128 * kMiB;

}  // namespace

Effort& Effort::operator+=(const Effort& other) {
  bytes += other.bytes;
  parts += other.parts;
  largest_part = std::max(largest_part, other.largest_part);
  largest_picture = std::max(largest_picture, other.largest_picture);
  return *this;
}

// With the official signatures, ClamAV searches about 8 MiB a second.
capacity::Length Effort::length() const {
  using enum capacity::Length;
  constexpr std::uint64_t kSetUpForAPart = 64 * kKiB;
  const std::uint64_t work = bytes + parts * kSetUpForAPart + largest_picture / 4;
  if (work <= 4 * kMiB) {
    return kShort;
  }
  return work <= 40 * kMiB ? kMedium : kLong;
}

std::uint64_t Effort::memory() const {
  // It holds a part whole for its regular expressions, and text once more in a normalised form.
  return 4 * kMiB + 2 * largest_part + kBytesPerPixel * largest_picture;
}

std::vector<Effort> efforts_of(const Report& report) {
  std::vector<Effort> efforts(report.parts.size());
  for (std::size_t index = efforts.size(); index-- > 0;) {
    const Part& part = report.parts[index];
    Effort own = Effort::of_plain(part.size);
    own.largest_picture = std::min(part.pixels, kLargestDecoded);
    efforts[index] += own;
    if (index > 0) {
      efforts[part.parent] += efforts[index];
    }
  }
  return efforts;
}

}  // namespace aid::scan
