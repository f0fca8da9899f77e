#include "formats/pictures/pictures.h"

#include <cstdlib>

namespace aid::formats {
namespace {

std::uint64_t big_endian_at(Bytes bytes, std::uint64_t offset, unsigned width) {
  std::uint64_t number = 0;
  for (const char byte : slice(bytes, offset, width)) {
    number = number << 8U | static_cast<unsigned char>(byte);
  }
  return number;
}

std::uint64_t pixels_of_jpeg(Bytes bytes) {
  // Decoders pass over stray bytes between two segments.
  for (std::size_t at = 2; (at = bytes.find('\xff', at)) != Bytes::npos;) {
    const std::uint64_t marker = number_at(bytes, at + 1, 1);
    if (marker >= 0xC0 && marker <= 0xCF && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {
      return big_endian_at(bytes, at + 5, 2) * big_endian_at(bytes, at + 7, 2);
    }
    const bool has_length = marker > 1 && marker != 0xFF && (marker < 0xD0 || marker > 0xD9);
    at += has_length ? 2 + big_endian_at(bytes, at + 2, 2) : 1;
  }
  return 0;
}

// The largest of its pages.
std::uint64_t pixels_of_tiff(Bytes bytes) {
  constexpr int kMostPages = 1000;
  constexpr std::uint64_t kWidthTag = 256;
  constexpr std::uint64_t kHeightTag = 257;
  const auto read = [&](std::uint64_t offset, unsigned width) {
    return (bytes[0] == 'M' ? big_endian_at : number_at)(bytes, offset, width);
  };
  // BigTIFF has wider counts and offsets.
  const unsigned wide = read(2, 2) == 43 ? 8 : 4;
  const unsigned count_size = wide == 8 ? 8 : 2;
  const unsigned entry_size = 4 + 2 * wide;
  std::uint64_t largest = 0;
  std::uint64_t page = read(wide, wide);
  for (int pages = 0; page != 0 && page < bytes.size() && pages < kMostPages; ++pages) {
    const std::uint64_t entries = std::min<std::uint64_t>(read(page, count_size), 4096);
    std::uint64_t width = 0;
    std::uint64_t height = 0;
    std::uint64_t entry = page + count_size;
    for (std::uint64_t i = 0; i < entries; ++i, entry += entry_size) {
      const std::uint64_t type = read(entry + 2, 2);
      const unsigned longer = type == 16 ? 8 : 4;
      const unsigned size = type == 3 ? 2 : longer;
      const auto value = std::min<std::uint64_t>(read(entry + 4 + wide, size), UINT32_MAX);
      width = read(entry, 2) == kWidthTag ? std::max(width, value) : width;
      height = read(entry, 2) == kHeightTag ? std::max(height, value) : height;
    }
    largest = std::max(largest, width * height);
    page = read(entry, wide);
  }
  return largest;
}

std::uint64_t pixels_of_webp(Bytes bytes) {
  constexpr std::uint64_t kSide = (1U << 14U) - 1;
  if (has_at(bytes, 12, "VP8X")) {
    return (number_at(bytes, 24, 3) + 1) * (number_at(bytes, 27, 3) + 1);
  }
  if (has_at(bytes, 12, "VP8L")) {
    const std::uint64_t sides = number_at(bytes, 21, 4);
    return ((sides & kSide) + 1) * ((sides >> 14U & kSide) + 1);
  }
  return (number_at(bytes, 26, 2) & kSide) * (number_at(bytes, 28, 2) & kSide);
}

std::uint64_t pixels_of_bmp(Bytes bytes) {
  const auto side = [&](std::uint64_t offset) -> std::uint64_t {
    return std::abs(std::int64_t{static_cast<std::int32_t>(number_at(bytes, offset, 4))});
  };
  switch (number_at(bytes, 14, 4)) {
    case 12:
      return number_at(bytes, 18, 2) * number_at(bytes, 20, 2);
    case 40:
    case 52:
    case 56:
    case 64:
    case 108:
    case 124:
      return side(18) * side(22);
    default:
      return 0;
  }
}

// HEIC and AVIF list the size of each of their pictures in the box "meta", near the start.
std::uint64_t pixels_of_heif(Bytes bytes) {
  const Bytes meta = slice(bytes, big_endian_at(bytes, 0, 4));
  const Bytes box = slice(meta, 0, has_at(meta, 4, "meta") ? big_endian_at(meta, 0, 4) : 0);
  constexpr Bytes kSize = "\0\0\0\x14ispe"sv;
  std::uint64_t largest = 0;
  for (std::size_t at = 0; (at = box.find(kSize, at)) != Bytes::npos; ++at) {
    largest = std::max(largest, big_endian_at(box, at + 12, 4) * big_endian_at(box, at + 16, 4));
  }
  return largest;
}

}  // namespace

std::uint64_t pixels_of(Bytes bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1a\n")) {
    return big_endian_at(bytes, 16, 4) * big_endian_at(bytes, 20, 4);
  }
  if (bytes.starts_with("\xff\xd8\xff")) {
    return pixels_of_jpeg(bytes);
  }
  if (bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a")) {
    return number_at(bytes, 6, 2) * number_at(bytes, 8, 2);
  }
  for (const Bytes start : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (bytes.starts_with(start)) {
      return pixels_of_tiff(bytes);
    }
  }
  if (bytes.starts_with("RIFF") && has_at(bytes, 8, "WEBPVP8")) {
    return pixels_of_webp(bytes);
  }
  if (bytes.starts_with("BM")) {
    return pixels_of_bmp(bytes);
  }
  return has_at(bytes, 4, "ftyp") ? pixels_of_heif(bytes) : 0;
}

}  // namespace aid::formats
