#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.h"
#include "contracts/byte_stream.h"

namespace aid::scan {

// A range of an open file.
struct Extent {
  const Descriptor* file = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  auto operator<=>(const Extent&) const = default;

  // At most `most` bytes, from `start` within it.
  [[nodiscard]] Extent slice(std::uint64_t start, std::uint64_t most = UINT64_MAX) const;
  [[nodiscard]] Result<std::string> read() const;
};

// Whether the file has been written to since `before` was taken of it.
[[nodiscard]] bool has_changed_since(const Descriptor& file, const struct stat& before);

// Bytes in memory and extents, one after the other.
class JoinedStream final : public SizedStream {
 public:
  JoinedStream() = default;
  explicit JoinedStream(Extent extent) { add(extent); }

  void add(std::string bytes);
  void add(Extent extent);

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] Result<std::size_t> read(std::span<char> buffer) override;
  void rewind() override { current_ = done_ = 0; }

 private:
  struct Piece {
    std::string bytes;
    // Without a file for bytes in memory.
    Extent extent;
  };

  std::vector<Piece> pieces_;
  std::uint64_t size_ = 0;
  std::size_t current_ = 0;
  std::uint64_t done_ = 0;
};

}  // namespace aid::scan
