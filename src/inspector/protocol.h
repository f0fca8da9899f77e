#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// What the scan worker asks of the inspector and what it gets back. Both are one build, so the
// structures travel as they are. The worker checks every field of an answer.
namespace aid::inspector {

struct Request {
  // False asks for the media type alone.
  bool unpack = false;
  std::uint64_t largest_part = 0;
  // Zero asks only whether anything would come out. If so, the answer has an obstacle and no type.
  std::uint64_t most_bytes = 0;
  std::uint64_t most_members = 0;
  std::uint64_t most_depth = 0;
};

// Why some of a file's content cannot be shown to the engine. A later one outweighs an earlier
// one, and from kTooLarge on the inspection has stopped short.
enum class Obstacle : std::uint8_t {
  kNone,
  kDamaged,
  kUnsupported,
  kEncrypted,
  kTooLarge,
  kTooDeep,
  kTooManyMembers,
};

inline constexpr std::array<std::string_view, 7> kObstacleNames{
    "", "damaged", "unsupported", "encrypted", "too_large", "too_deep", "too_many_members"};

// Engines choose from a file's start how to read it, and skip the bytes of some types. Behind
// this much filler they read them all.
inline constexpr std::uint64_t kFillerSize = 2048;

// Unpacked bytes in the scratch file.
struct Part {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  // Show it as a file of its own, which signatures for a type or a whole file need.
  std::uint32_t alone = 0;
  // Show it behind filler, where several can share one scan.
  std::uint32_t behind_filler = 0;
};

// An answer is this, and then its parts.
struct Summary {
  std::array<char, 128> media_type{};
  Obstacle obstacle = Obstacle::kNone;
  std::uint8_t input_behind_filler = 0;
  // Among the parts is the decrypted copy of a PDF that needs no password.
  std::uint8_t has_decrypted_pdf = 0;
};

}  // namespace aid::inspector
