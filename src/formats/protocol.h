#pragma once

#include <cstdint>

#include "formats/finding.h"

// What a scanner asks of its confined child, and what it gets back. Both are one build, so the
// structures travel as they are. The parent checks every field of an answer.
namespace aid::formats {

struct Request {
  // False asks for the file's own media type alone.
  bool unpacks = false;
  // Otherwise only the file itself and the members of archives get a type.
  bool finds_every_type = false;
  // By the file's name, which the child is not told.
  bool is_page = false;
  std::uint64_t largest_part = 0;
  // Zero asks only whether anything would come out. If so, the answer has an obstacle and no type.
  std::uint64_t most_bytes = 0;
  // Of the files that a container lists by name.
  std::uint64_t most_members = 0;
  // Of every kind of part.
  std::uint64_t most_parts = 0;
  std::uint64_t most_depth = 0;
};

// Why some of a part's content cannot be shown to the engine. A later one outweighs an earlier
// one, and from kTooLarge on the unpacking has stopped short.
enum class Obstacle : std::uint8_t {
  kNone,
  kDamaged,
  kUnsupported,
  kEncrypted,
  kTooLarge,
  kTooDeep,
  kTooManyMembers,
};

// How far a part was opened as the format that it starts as.
enum class Opening : std::uint8_t {
  kNone,
  // All that it holds came out, but an engine has its own ways to read the whole.
  kDocument,
  // All that it holds came out, and it is nothing but those parts.
  kArchive,
  // Its decrypted copy is one of its parts.
  kDecryptedPdf,
  kDecryptedOffice,
};

// In a run of fragments, each one is followed by its size in this many bytes, little-endian.
inline constexpr unsigned kFragmentTrailer = 4;

inline constexpr std::uint16_t kLongestName = 255;
inline constexpr std::uint16_t kLongestType = 127;

// An answer is one of these for each part, with the part's name and media type behind it. The
// file itself comes first, and every other part after its parent. Parts with the same content may
// share their place, and then only the first has children.
struct PartRecord {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  // Of the picture that it is, or of the largest among its fragments.
  std::uint64_t pixels = 0;
  std::uint32_t parent = 0;
  std::uint16_t name_size = 0;
  std::uint16_t type_size = 0;
  // Otherwise it lies in the input.
  std::uint8_t is_in_scratch = 0;
  // Pieces of its parent, such as the streams of a PDF, which nobody could open as files.
  std::uint8_t is_fragments = 0;
  // A file that somebody has put into an archive or attached, as opposed to a piece of a document.
  std::uint8_t is_member = 0;
  // The upload's password has opened it, or some of its members.
  std::uint8_t is_unlocked = 0;
  Obstacle obstacle = Obstacle::kNone;
  Opening opening = Opening::kNone;
  Findings findings;
};

}  // namespace aid::formats
