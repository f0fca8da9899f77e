#pragma once

#include <string>

#include "base/interface.h"
#include "formats/bytes.h"

namespace aid {
class Descriptor;
}

namespace aid::formats {

// The two files of a confined child: the input, and the scratch file to which unpacked bytes are
// appended. Every view of either stays valid for as long as this lives, but for one of bytes that
// were dropped.
class Scratch : Pinned {
 public:
  Scratch(const Descriptor& input, const Descriptor& scratch, std::uint64_t capacity);
  ~Scratch();

  [[nodiscard]] Bytes input() const { return input_; }
  [[nodiscard]] bool has_room_for(std::uint64_t size) const {
    return size <= mapping_.size() - written_ - buffer_.size();
  }

  // Ends the process if the disk is full.
  void append(Bytes bytes);
  // What was appended since the last keep() or drop().
  [[nodiscard]] Bytes pending();
  [[nodiscard]] std::uint64_t pending_size() const { return written_ + buffer_.size() - kept_; }
  void keep() { kept_ = written_ + buffer_.size(); }
  void drop();
  void flush();

  [[nodiscard]] bool holds(Bytes bytes) const;
  // In whichever file they lie.
  [[nodiscard]] std::uint64_t offset_of(Bytes bytes) const;

  // Keeps the resident size flat while large parts are read.
  void count_touched(std::size_t size);

 private:
  const Descriptor& file_;
  Bytes input_;
  Bytes mapping_;
  std::string buffer_;
  std::uint64_t kept_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t touched_ = 0;
};

}  // namespace aid::formats
