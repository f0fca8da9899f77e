#pragma once

#include <vector>

#include "capacity/capacity.h"
#include "scan/report.h"

namespace aid::scan {

// What a scan of some content will ask of an engine, which unpacks it as AID does.
struct Effort {
  // Of the content and of all that is inside it.
  std::uint64_t bytes = 0;
  std::uint64_t parts = 0;
  std::uint64_t largest_part = 0;
  std::uint64_t largest_picture = 0;

  // Of content in which an engine finds nothing to unpack.
  [[nodiscard]] static Effort of_plain(std::uint64_t size) {
    return {.bytes = size, .parts = 1, .largest_part = size};
  }
  Effort& operator+=(const Effort& other);

  [[nodiscard]] capacity::Length length() const;
  [[nodiscard]] std::uint64_t memory() const;
};

// For each part, with all that is inside it.
[[nodiscard]] std::vector<Effort> efforts_of(const Report& report);

}  // namespace aid::scan
