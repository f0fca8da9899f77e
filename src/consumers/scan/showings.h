#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "consumers/scan/inspector.h"
#include "contracts/byte_stream.h"

namespace aid::scan {

struct Stretch {
  const Descriptor* file = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

// What one scan shows the engine: filler, and then stretches of files.
struct Showing {
  std::uint64_t filler = 0;
  std::vector<Stretch> stretches;

  [[nodiscard]] std::uint64_t size() const;
};

// The scans that a file needs beside that of the file itself. One is larger than `largest` only
// if a single stretch makes it so.
[[nodiscard]] std::vector<Showing> plan_showings(const Inspection& inspection, Stretch input,
                                                 std::uint64_t largest);

class ShowingStream final : public SizedStream {
 public:
  explicit ShowingStream(Showing showing) : whole_(showing), rest_(std::move(showing)) {}

  [[nodiscard]] std::uint64_t size() const override { return whole_.size(); }
  [[nodiscard]] Result<std::size_t> read(std::span<char> buffer) override;
  void rewind() override {
    rest_ = whole_;
    current_ = 0;
  }

 private:
  Showing whole_;
  Showing rest_;
  std::size_t current_ = 0;
};

}  // namespace aid::scan
