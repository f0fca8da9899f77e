#pragma once

#include <deque>
#include <string>
#include <unordered_set>

#include "base/interface.h"
#include "formats/protocol.h"
#include "formats/scratch.h"

namespace aid::formats {

struct Part {
  Bytes bytes;
  std::string name;
  std::uint32_t parent = 0;
  std::uint32_t depth = 0;
  // Of the largest picture in it that is no part of its own.
  std::uint64_t pixels = 0;
  // It was found by a guess, so if it does not parse, that is no damage.
  bool is_guess = false;
  bool is_fragments = false;
  // An earlier part has the same bytes, and is the one to look into.
  bool is_copy = false;
  Obstacle obstacle = Obstacle::kNone;
  Opening opening = Opening::kNone;
  // See Extracted.
  bool is_internal = false;
  bool is_page = false;
  bool is_unlocked = false;
  // What it holds, apart from what its own parts do.
  Findings findings;
  Findings of_listing;
};

// What has come out of one file so far, within the request's limits. They count the bytes that
// really come out, never those that a header declares.
class PartTree : Pinned {
 public:
  PartTree(const Request& request, Scratch& scratch, std::string password = {});

  // References to parts stay valid as more are added.
  [[nodiscard]] std::deque<Part>& parts() { return parts_; }
  [[nodiscard]] Scratch& scratch() { return scratch_; }
  [[nodiscard]] std::uint64_t largest_part() const { return request_.largest_part; }
  [[nodiscard]] Bytes password() const { return password_; }
  [[nodiscard]] bool is_stopped() const { return is_stopped_; }

  // Adds to the pending bytes. False once a limit is reached.
  bool write(Bytes bytes);
  // These two make the pending bytes a part, and return where they now lie.
  Bytes add_file(Part part);
  Bytes add_fragment(std::uint32_t parent);
  // A part whose `bytes` lie within its parent's.
  void add_slice(Part part);

  void report(std::uint32_t part, Obstacle obstacle);

 private:
  [[nodiscard]] bool admits(const Part& part);
  [[nodiscard]] bool finds_original(Part& part);

  Request request_;
  Scratch& scratch_;
  std::string password_;
  std::deque<Part> parts_;
  std::uint64_t unpacked_ = 0;
  std::uint64_t members_ = 0;
  bool is_stopped_ = false;
  // The part that the limit on bytes has cut off is yet to be named.
  bool has_overflowed_ = false;
  // By whether they are guesses, which are judged more leniently and cannot stand for the others.
  std::unordered_set<Bytes> certain_files_;
  std::unordered_set<Bytes> guessed_files_;
};

}  // namespace aid::formats
