#pragma once

#include <cstdint>
#include <string>

#include "formats/bytes.h"
#include "formats/coverage.h"
#include "formats/protocol.h"

namespace aid::formats {

class PartTree;

// How some bytes came out of a container.
struct Extracted {
  // As the container lists it, in UTF-8. Only parts with a name count as members.
  std::string name;
  Obstacle obstacle = Obstacle::kNone;
  // A checksum or a structure shows that they are what was put in. Then they are no guess, even if
  // their container was.
  bool is_verified = false;
  // They may not be meant as a file at all, however sound their container is.
  bool is_guess = false;
  // Its name is part of a document's format, like "word/document.xml". Nobody has chosen it.
  bool is_internal = false;
  // Its container says that it is HTML or SVG.
  bool is_page = false;
  // What is wrong with the way that an archive lists it. See is_unsafe_path.
  Findings of_listing;
};

// Whether a program that extracts a member of this name could write outside its folder.
[[nodiscard]] bool is_unsafe_path(Bytes path);

// Where a format puts what it finds in one container: it calls write() for each piece, and then
// end_file() or end_fragment(). Parts are looked into later, so no format ever nests.
class Container {
 public:
  // A guess is a container that may never have been of its format. Its damage does not count.
  Container(PartTree& tree, std::uint32_t part, Coverage& coverage, bool is_guess)
      : tree_(tree), part_(part), coverage_(coverage), is_guess_(is_guess) {}

  // False once a limit is reached: then the format should end the part, and return.
  bool write(Bytes bytes);
  [[nodiscard]] Sink sink();
  // What was written since the last part ended.
  [[nodiscard]] Bytes written();

  // For what somebody could save and open. Returns its bytes, which stay valid.
  Bytes end_file(const Extracted& extracted = {});
  // For a piece of a document. It counts as a file only if it looks like one.
  Bytes end_fragment();
  // For a file that lies within the container as it is.
  void add_slice(Bytes bytes, bool is_guess);

  // For what concerns the container, and not one of its parts.
  void report(Obstacle obstacle);
  // Says that these bytes of the container are unpacked, so that nothing searches them again.
  void cover(Bytes bytes);
  // Says what kind of container it is. Without this call it is a document.
  void note(Opening opening) { opening_ = opening; }
  // For a picture that does not become a part.
  void note_pixels(std::uint64_t pixels);
  // For what the container itself holds.
  void find(Findings findings);
  // Says that the password has opened it, or a member.
  void note_unlocked();
  void count_touched(std::size_t size);

  // All of the part that the container lies in.
  [[nodiscard]] Bytes surroundings() const;
  [[nodiscard]] const Coverage& coverage() const { return coverage_; }
  [[nodiscard]] bool is_guess() const { return is_guess_; }
  // For a format that builds a part in memory before it writes it.
  [[nodiscard]] std::uint64_t largest_part() const;
  // What came with the upload, in UTF-8. Empty if nothing did.
  [[nodiscard]] Bytes password() const;
  [[nodiscard]] bool is_stopped() const;
  // kNone if the container is damaged or cannot be opened.
  [[nodiscard]] Opening opening() const { return has_failed_ ? Opening::kNone : opening_; }
  // The end of what it has covered, or null.
  [[nodiscard]] const char* reach() const { return reach_; }

 private:
  [[nodiscard]] Obstacle counted(Obstacle obstacle) const;

  PartTree& tree_;
  std::uint32_t part_;
  Coverage& coverage_;
  bool is_guess_;
  bool has_failed_ = false;
  Opening opening_ = Opening::kDocument;
  const char* reach_ = nullptr;
};

}  // namespace aid::formats
