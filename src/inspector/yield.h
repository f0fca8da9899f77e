#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "base/interface.h"
#include "inspector/bytes.h"
#include "inspector/protocol.h"

namespace aid {
class Descriptor;
}

namespace aid::inspector {

// Bytes that wait to be looked into.
struct Item {
  Bytes bytes;
  std::uint64_t depth = 0;
  // They were found by a guess, so if they do not parse, that is no damage.
  bool guessed = false;
};

// What has come out of one file so far. A format writes each member with append() and ends it
// with keep_file() or keep_fragment(). Members are looked into later, so no format ever nests.
// Limits count the bytes that really come out, never those that a header declares.
class Yield : Pinned {
 public:
  Yield(const Request& request, const Descriptor& input, const Descriptor& scratch);

  // False once a limit is reached: then the format should return.
  bool append(Bytes bytes);
  // For a member that somebody could save and open. One that came out whole is no guess, even if
  // its container was.
  void keep_file(bool is_whole = false);
  // For a piece of a document. It counts as a file only if it looks like one.
  void keep_fragment(bool is_whole = false);
  void add_file(Bytes bytes);

  void report(Obstacle obstacle);
  void stop() { report(Obstacle::kTooLarge); }
  void note_decrypted_pdf() { has_decrypted_pdf_ = true; }
  [[nodiscard]] bool stopped() const { return obstacle_ >= Obstacle::kTooLarge; }
  // Says that these bytes of the current item are unpacked, so that nothing searches them again.
  void cover(Bytes bytes);

  // Makes the next item the current one, starting with the input.
  [[nodiscard]] std::optional<Item> next();
  [[nodiscard]] bool guessed() const { return current_.guessed; }
  // Holds for what is reported and kept from now on.
  void set_guessed(bool guessed) { current_.guessed = guessed; }
  // The first stretch of `bytes` that is not covered. Empty if there is none.
  [[nodiscard]] Bytes first_gap(Bytes bytes) const;
  // Keeps the resident size flat while large items are read.
  void count_touched(std::size_t size);

  [[nodiscard]] Bytes input() const { return input_; }
  [[nodiscard]] Summary summary() const;
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

 private:
  [[nodiscard]] Bytes member() const { return slice(mapped_scratch_, kept_, written_ - kept_); }
  [[nodiscard]] bool admits_member();
  void keep_member(bool guessed);
  void keep(Part part, bool guessed);

  Request request_;
  const Descriptor& scratch_;
  Bytes input_;
  Bytes mapped_scratch_;
  std::uint64_t kept_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t unpacked_ = 0;
  std::uint64_t members_ = 0;
  std::uint64_t touched_ = 0;
  Obstacle obstacle_ = Obstacle::kNone;
  bool has_decrypted_pdf_ = false;

  std::deque<Item> waiting_;
  Item current_;
  // Start and end of stretches that do not overlap.
  std::map<const char*, const char*> covered_;
  std::vector<Part> parts_;
  std::unordered_set<Bytes> small_files_;
};

}  // namespace aid::inspector
