#include "formats/coverage.h"

namespace aid::formats {

void Coverage::cover(Bytes bytes) {
  if (bytes.empty()) {
    return;
  }
  const char* start = bytes.begin();
  const char* end = bytes.end();
  auto range = ranges_.upper_bound(start);
  if (range != ranges_.begin() && std::prev(range)->second >= start) {
    --range;
  }
  for (; range != ranges_.end() && range->first <= end; range = ranges_.erase(range)) {
    start = std::min(start, range->first);
    end = std::max(end, range->second);
  }
  ranges_[start] = end;
}

Bytes Coverage::first_gap(Bytes bytes) const {
  const char* start = bytes.begin();
  const auto next = ranges_.upper_bound(start);
  if (next != ranges_.begin()) {
    start = std::max(start, std::prev(next)->second);
  }
  const char* end = next == ranges_.end() ? bytes.end() : std::min(bytes.end(), next->first);
  return {std::min(start, end), end};
}

}  // namespace aid::formats
