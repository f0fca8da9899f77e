#pragma once

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

// Reading untrusted bytes: whatever lies past the end is empty or zero.
namespace aid::inspector {

using Bytes = std::string_view;
using namespace std::string_view_literals;

[[nodiscard]] inline Bytes slice(Bytes bytes, std::uint64_t offset,
                                 std::uint64_t size = Bytes::npos) {
  return bytes.substr(std::min<std::uint64_t>(offset, bytes.size()), size);
}

[[nodiscard]] inline bool has_at(Bytes bytes, std::uint64_t offset, Bytes expected) {
  return slice(bytes, offset, expected.size()) == expected;
}

// A little-endian number of `width` bytes.
[[nodiscard]] inline std::uint64_t number_at(Bytes bytes, std::uint64_t offset, unsigned width) {
  std::uint64_t number = 0;
  unsigned shift = 0;
  for (const char byte : slice(bytes, offset, width)) {
    number |= std::uint64_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  return number;
}

[[nodiscard]] inline const unsigned char* unsigned_data(Bytes bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

[[nodiscard]] inline std::uint64_t checksum_of(Bytes bytes, std::uint64_t so_far = 0) {
  return bytes.empty() ? so_far : crc32_z(so_far, unsigned_data(bytes), bytes.size());
}

}  // namespace aid::inspector
