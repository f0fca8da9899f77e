#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct Pix;

namespace aid::extractor {

struct PictureDeleter {
  void operator()(Pix* picture) const;
};
// Null after any failure. Every function here takes that, and passes it on.
using Picture = std::unique_ptr<Pix, PictureDeleter>;

// Enough for a 50-megapixel photograph, or A3 at 600 dots an inch.
inline constexpr std::uint64_t kMostPixels = 80'000'000;

// From the header alone. Zero if it is no picture that can be read.
[[nodiscard]] std::uint64_t pixels_of(std::string_view file);
// Upright as a camera meant it, and on white where it is transparent. Null past kMostPixels.
[[nodiscard]] Picture read_picture(std::string_view file);
// A JPEG. Empty if none can be made.
[[nodiscard]] std::string thumbnail_of(const Picture& picture);

}  // namespace aid::extractor
