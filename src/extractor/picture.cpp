#include "extractor/picture.h"

#include <leptonica/allheaders.h>
#include <libexif/exif-data.h>

#include <algorithm>
#include <array>

namespace aid::extractor {
namespace {

constexpr float kThumbnailSide = 480;
constexpr int kThumbnailQuality = 80;

const l_uint8* bytes_of(std::string_view file) {
  return reinterpret_cast<const l_uint8*>(file.data());
}

// As Exif numbers them, from 1 for upright.
int orientation_of(std::string_view file) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(
      exif_data_new_from_data(bytes_of(file),
                              static_cast<unsigned>(std::min<std::size_t>(file.size(), 1U << 20U))),
      exif_data_unref);
  const ExifEntry* entry =
      data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->size < 2) {
    return 1;
  }
  return std::clamp<int>(exif_get_short(entry->data, exif_data_get_byte_order(data.get())), 1, 8);
}

Picture upright(Picture picture, int orientation) {
  constexpr std::array kQuarterTurns{0, 0, 2, 2, 1, 1, 3, 3};
  constexpr std::array kIsMirrored{false, true, false, true, true, false, true, false};
  if (picture && orientation > 1) {
    picture.reset(pixRotateOrth(picture.get(), kQuarterTurns.at(orientation - 1)));
  }
  if (picture && kIsMirrored.at(orientation - 1)) {
    pixFlipLR(picture.get(), picture.get());
  }
  return picture;
}

}  // namespace

void PictureDeleter::operator()(Pix* picture) const {
  pixDestroy(&picture);
}

std::uint64_t pixels_of(std::string_view file) {
  l_int32 width = 0;
  l_int32 height = 0;
  if (file.starts_with("GIF8") && file.size() >= 10) {
    // Leptonica would decode all of it to tell.
    const l_uint8* bytes = bytes_of(file);
    width = bytes[6] + 256 * bytes[7];
    height = bytes[8] + 256 * bytes[9];
  } else if (pixReadHeaderMem(bytes_of(file), file.size(), nullptr, &width, &height, nullptr,
                              nullptr, nullptr) != 0) {
    return 0;
  }
  return std::uint64_t{static_cast<std::uint32_t>(width)} * static_cast<std::uint32_t>(height);
}

Picture read_picture(std::string_view file) {
  if (const std::uint64_t pixels = pixels_of(file); pixels == 0 || pixels > kMostPixels) {
    return nullptr;
  }
  Picture picture(pixReadMem(bytes_of(file), file.size()));
  if (picture && pixGetColormap(picture.get()) != nullptr) {
    picture.reset(pixRemoveColormap(picture.get(), REMOVE_CMAP_BASED_ON_SRC));
  }
  if (picture) {
    picture.reset(pixRemoveAlpha(picture.get()));
  }
  return upright(std::move(picture), file.starts_with("\xff\xd8") ? orientation_of(file) : 1);
}

std::string thumbnail_of(const Picture& picture) {
  if (!picture) {
    return "";
  }
  const auto width = static_cast<float>(pixGetWidth(picture.get()));
  const auto height = static_cast<float>(pixGetHeight(picture.get()));
  const float scale = std::min(1.0F, kThumbnailSide / std::max(width, height));
  // Black and white would lose its thin lines in scaling.
  const Picture shaded(pixGetDepth(picture.get()) == 32 ? pixClone(picture.get())
                                                        : pixConvertTo8(picture.get(), 0));
  const Picture small(
      pixScale(shaded.get(), std::max(scale, 1 / width), std::max(scale, 1 / height)));
  l_uint8* bytes = nullptr;
  std::size_t size = 0;
  if (!small) {
    return "";
  }
  // A comment in the original must not travel along.
  pixSetText(small.get(), nullptr);
  if (pixWriteMemJpeg(&bytes, &size, small.get(), kThumbnailQuality, 0) != 0) {
    return "";
  }
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, lept_free);
  return {bytes, bytes + size};
}

}  // namespace aid::extractor
