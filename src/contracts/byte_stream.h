#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/interface.h"
#include "base/result.h"

namespace aid {

// How much to ask of a stream at a time.
inline constexpr std::size_t kReadSize = std::size_t{64} * 1024;

// One thread at a time.
class ByteStream : public Interface {
 public:
  // Fills the front of `buffer` and says how far. Zero means the end, and never a fault.
  [[nodiscard]] virtual Result<std::size_t> read(std::span<char> buffer) = 0;
};

class SizedStream : public ByteStream {
 public:
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  // The next read gives the first bytes again.
  virtual void rewind() = 0;
};

// Hands `take` each piece of what is left of the stream, as a string_view.
[[nodiscard]] Result<> read_to_end(ByteStream& stream, const auto& take) {
  std::vector<char> buffer(kReadSize);
  while (true) {
    AID_LET(size, stream.read(buffer));
    if (size == 0) {
      return {};
    }
    take(std::string_view(buffer.data(), size));
  }
}

}  // namespace aid
