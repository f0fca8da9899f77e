#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// What the text worker asks of the extractor and what it gets back. Both are one build, so the
// structures travel as they are. The worker checks every field of an answer.
namespace aid::extractor {

inline constexpr std::size_t kMostText = std::size_t{1024} * 1024;
inline constexpr std::size_t kLargestPreview = std::size_t{256} * 1024;
// After this much processor time no further page is begun.
inline constexpr std::uint64_t kSecondsForPages = 300;

struct Request {
  std::array<char, 128> media_type{};
  // As Tesseract takes them: "eng+deu".
  std::array<char, 128> languages{};
};

// Why a file has no text.
enum class Obstacle : std::uint8_t {
  kNone,
  kUnsupportedType,
  kDamaged,
  kTooLarge,
  kLanguageNotInstalled,
};

inline constexpr std::array<std::string_view, 5> kObstacleNames{
    "", "unsupported_type", "damaged", "too_large", "language_not_installed"};

// An answer is this, then the preview as a JPEG, then the text.
struct Summary {
  std::uint32_t preview_size = 0;
  std::uint32_t pages = 0;
  Obstacle obstacle = Obstacle::kNone;
  std::uint8_t is_truncated = 0;
  std::uint8_t used_ocr = 0;
};

}  // namespace aid::extractor
