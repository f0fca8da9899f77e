#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/file.h"

namespace aid::web {

// Bytes on their way to or from a server. Beyond a little they lie in an unnamed file, so that a
// thousand slow clients cost no memory. One thread at a time.
class Spool {
 public:
  explicit Spool(std::string scratch_dir) : scratch_dir_(std::move(scratch_dir)) {}

  [[nodiscard]] Result<> append(std::string_view bytes);
  // Drops what lies past `size`.
  void cut(std::uint64_t size);
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Result<std::size_t> read_at(std::uint64_t offset, std::span<char> buffer) const;

  // The bytes as a file that is open only for reading.
  [[nodiscard]] Result<Descriptor> as_file();

 private:
  [[nodiscard]] Result<> move_to_file();
  [[nodiscard]] Result<> write_at(std::uint64_t offset, std::string_view bytes) const;

  std::string scratch_dir_;
  std::string memory_;
  Descriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace aid::web
