#pragma once

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

// Reading untrusted bytes: whatever lies past the end is empty or zero.
namespace aid::formats {

using Bytes = std::string_view;
using namespace std::string_view_literals;

// Takes bytes as they come out. False stops whatever makes them.
using Sink = std::function<bool(Bytes)>;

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

[[nodiscard]] inline std::string little_endian(std::uint64_t number, unsigned width) {
  std::string bytes;
  for (unsigned i = 0; i < width; ++i) {
    bytes += static_cast<char>(number >> (8 * i));
  }
  return bytes;
}

[[nodiscard]] inline Bytes bytes_at(const void* data, std::size_t size) {
  return {static_cast<const char*>(data), size};
}

[[nodiscard]] inline const unsigned char* unsigned_data(Bytes bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

[[nodiscard]] inline std::uint64_t checksum_of(Bytes bytes, std::uint64_t so_far = 0) {
  return bytes.empty() ? so_far : crc32_z(so_far, unsigned_data(bytes), bytes.size());
}

}  // namespace aid::formats
