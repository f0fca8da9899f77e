#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace aid::formats {

// Something that a file holds and that a workspace may refuse. It is a fact, not a threat.
enum class Finding : std::uint8_t {
  kMacro,
  kScript,
  kProgram,
  kEmbeddedFile,
  kExternalContent,
  kNameMismatch,
  kUnsafePath,
  kHugePicture,
};

// By Finding, as users write them.
inline constexpr std::array<std::string_view, 8> kFindingNames{
    "macro",         "script",      "program",     "embedded_file", "external_content",
    "name_mismatch", "unsafe_path", "huge_picture"};

// Unless a workspace sets another limit. It is the most that text extraction reads.
inline constexpr std::uint64_t kUsualMostPixels = 80'000'000;

class Findings {
 public:
  constexpr Findings() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): one finding is a set of one.
  constexpr Findings(Finding finding) : bits_(1U << static_cast<unsigned>(finding)) {}

  [[nodiscard]] static constexpr Findings when(bool holds, Finding finding) {
    return holds ? finding : Findings();
  }

  [[nodiscard]] constexpr bool has(Finding finding) const { return overlaps(finding); }
  [[nodiscard]] constexpr bool overlaps(Findings other) const { return (bits_ & other.bits_) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }

  constexpr Findings& operator|=(Findings other) {
    bits_ |= other.bits_;
    return *this;
  }
  [[nodiscard]] friend constexpr Findings operator|(Findings one, Findings other) {
    return one |= other;
  }

 private:
  unsigned bits_ = 0;
};

}  // namespace aid::formats
