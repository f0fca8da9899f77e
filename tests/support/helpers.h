#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "contracts/byte_stream.h"

namespace aid::test {

// The value of a result that the test needs to go on.
template <typename T>
T must(Result<T> result) {
  if (!result) {
    throw std::runtime_error(std::string(result.error().code) + ": " + result.error().detail);
  }
  if constexpr (!std::is_void_v<T>) {
    return std::move(*result);
  }
}

// The code of a fault, or "ok".
template <typename T>
std::string_view code_of(const Result<T>& result) {
  return result ? "ok" : result.error().code;
}

class TemporaryFolder : Pinned {
 public:
  TemporaryFolder() {
    if (mkdtemp(path_.data()) == nullptr) {
      throw std::runtime_error("cannot create a temporary folder");
    }
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::ptrdiff_t file_count() const {
    return std::ranges::count_if(std::filesystem::recursive_directory_iterator(path_),
                                 [](const auto& entry) { return entry.is_regular_file(); });
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "aid-test-XXXXXX";
};

// Gives its bytes at most `step` at a time.
class StringStream : public SizedStream {
 public:
  explicit StringStream(std::string bytes, std::size_t step = kReadSize)
      : bytes_(std::move(bytes)), step_(step) {}

  Result<std::size_t> read(std::span<char> buffer) override {
    const std::size_t size = bytes_.copy(buffer.data(), std::min(step_, buffer.size()), offset_);
    offset_ += size;
    ended_ = size == 0;
    return size;
  }
  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  void rewind() override { offset_ = 0; }
  [[nodiscard]] bool ended() const { return ended_; }

 private:
  std::string bytes_;
  std::size_t step_;
  std::size_t offset_ = 0;
  bool ended_ = false;
};

inline Result<std::string> read_all(ByteStream& stream) {
  std::string all;
  std::string piece(kReadSize, '\0');
  while (true) {
    AID_LET(size, stream.read(piece));
    if (size == 0) {
      return all;
    }
    all.append(piece, 0, size);
  }
}

}  // namespace aid::test
