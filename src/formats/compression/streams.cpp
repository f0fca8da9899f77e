#include "formats/compression/streams.h"

#include <array>
#include <bit>

#include "base/units.h"
#include "formats/file_names.h"

namespace aid::formats {
namespace {

constexpr std::size_t kSlideObjectHeader = 12;

// What may stand between two streams of one file.
Bytes skip_padding(Codec codec, Bytes bytes) {
  constexpr std::uint64_t kSkippableFrame = 0x184D2A5;
  if (codec == Codec::kXz) {
    return slice(bytes, bytes.find_first_not_of('\0'));
  }
  while (codec == Codec::kZstd && number_at(bytes, 0, 4) >> 4U == kSkippableFrame) {
    bytes = slice(bytes, 8 + number_at(bytes, 4, 4));
  }
  return bytes;
}

// Pixels and measurements, which no program takes for a file, and which can be gigabytes.
bool holds_samples(Bytes surroundings, const char* stream) {
  constexpr auto kStarts = std::to_array(
      {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv, "8BPS"sv, "v/1\1"sv, "\x89HDF"sv, "MATLAB "sv});
  const Bytes before(surroundings.begin(), stream);
  return before.ends_with("IDAT") || has_at(before, before.size() - 8, "fdAT") ||
         std::ranges::any_of(kStarts, [&](Bytes start) { return before.starts_with(start); });
}

// Whether the bytes are a stream of this codec, as far as decoding them can tell.
bool decodes_as(Codec codec, Bytes bytes, Container& container) {
  constexpr std::size_t kShortest = 24;
  // By chance, other data decodes for a while too. A real stream does not stay smaller than it is.
  constexpr std::size_t kMostGrowthOnTrial = 2000;
  // Nor does other data often decode this far, unless its start happens to say "stored".
  constexpr std::size_t kBeyondChance = 256;
  constexpr std::size_t kLongestHeader = 8;
  std::size_t made = 0;
  std::size_t stored_at = 0;
  const Decoded trial = decode(codec, bytes, [&](Bytes piece) {
    container.count_touched(piece.size());
    if (made == 0) {
      stored_at = slice(bytes, 0, kLongestHeader + piece.size()).find(piece);
    } else if (stored_at != Bytes::npos && !has_at(bytes, stored_at + made, piece)) {
      stored_at = Bytes::npos;
    }
    made += piece.size();
    return made / kMostGrowthOnTrial < bytes.size();
  });
  if (made == 0 || trial.consumed < kShortest) {
    return false;
  }
  if (made / kMostGrowthOnTrial >= bytes.size()) {
    return true;
  }
  if (trial.whole && trial.consumed > bytes.find_last_not_of('\0') / 2) {
    return true;
  }
  return stored_at == Bytes::npos &&
         (trial.whole || trial.consumed == bytes.size() ||
          (trial.consumed >= kBeyondChance && made / kBeyondChance < trial.consumed));
}

// Most programs name the content after the file, but some use the name in its header.
std::string stored_name_that_runs(Bytes gzip) {
  constexpr std::uint64_t kHasExtraField = 0x04;
  constexpr std::uint64_t kHasName = 0x08;
  const std::uint64_t flags = number_at(gzip, 3, 1);
  const Bytes rest =
      slice(gzip, 10 + ((flags & kHasExtraField) != 0 ? 2 + number_at(gzip, 10, 2) : 0), 64 * kKiB);
  const Bytes name = rest.substr(0, (flags & kHasName) != 0 ? rest.find('\0') : 0);
  const std::string extension = extension_of(name);
  return is_among(extension, kScriptExtensions) || is_among(extension, kProgramExtensions)
             ? std::string(name)
             : "";
}

}  // namespace

bool is_bzip2(Bytes bytes) {
  return has_at(bytes, 4, "1AY&SY");
}

bool is_gzip(Bytes bytes) {
  return number_at(bytes, 3, 1) < 0x20;
}

// Its first byte holds the settings. Then comes a dictionary size of 2^n or 3 * 2^n.
bool is_lzma(Bytes bytes) {
  const std::uint64_t dictionary = number_at(bytes, 1, 4);
  const std::uint64_t size = number_at(bytes, 5, 8);
  return number_at(bytes, 0, 1) < 225 && dictionary >= 4 * kKiB && std::popcount(dictionary) <= 2 &&
         (size == UINT64_MAX || (size > 0 && size >> 38U == 0)) && has_at(bytes, 13, "\0"sv);
}

bool is_lzma_of_unknown_size(Bytes bytes) {
  const std::uint64_t dictionary = number_at(bytes, 1, 4);
  // Tables of numbers have runs of ones and zeros too, but no coded data behind them.
  return number_at(bytes, 5, 8) == UINT64_MAX && is_lzma(bytes) && number_at(bytes, 14, 4) != 0 &&
         dictionary >> std::countr_zero(dictionary) <= 3;
}

bool is_zlib(Bytes bytes) {
  const std::uint64_t method = number_at(bytes, 0, 1);
  return (method & 0x8FU) == 8 && (method * 256 + number_at(bytes, 1, 1)) % 31 == 0;
}

void open_stream(Codec codec, Bytes bytes, Container& container) {
  const Bytes signature = slice(bytes, 0, 3);
  const bool concatenates = codec != Codec::kZlib && codec != Codec::kDeflate;
  Obstacle obstacle = Obstacle::kNone;
  // Streams in a row are one file, and a threat may lie across two of them.
  for (Bytes rest = bytes; rest.starts_with(signature) && obstacle == Obstacle::kNone;) {
    const Decoded stream = decode(codec, rest, container.sink());
    obstacle = stream.obstacle();
    container.cover(slice(rest, 0, stream.whole ? stream.consumed : 0));
    rest = concatenates ? skip_padding(codec, slice(rest, stream.consumed)) : Bytes();
  }
  container.end_file({.name = codec == Codec::kGzip ? stored_name_that_runs(bytes) : "",
                      .is_verified = obstacle == Obstacle::kNone});
  container.note(Opening::kArchive);
  container.report(obstacle);
}

void open_zlib_within(Bytes bytes, Container& container) {
  constexpr std::size_t kBeyondChance = 4 * kKiB;
  if (holds_samples(container.surroundings(), bytes.begin())) {
    return;
  }
  std::size_t made = 0;
  const Decoded trial = decode(Codec::kZlib, bytes, [&](Bytes piece) {
    made += piece.size();
    return made < kBeyondChance;
  });
  if (trial.whole || made >= kBeyondChance) {
    const Decoded stream = decode(Codec::kZlib, bytes, container.sink());
    container.end_fragment();
    container.cover(slice(bytes, 0, stream.whole ? stream.consumed : 0));
  }
}

void try_unmarked_codecs(Bytes bytes, Container& container) {
  for (const Codec codec : {Codec::kBrotli, Codec::kDeflate}) {
    if (decodes_as(codec, bytes, container)) {
      const Decoded stream = decode(codec, bytes, container.sink());
      container.end_file({.is_verified = stream.whole});
      if (stream.whole) {
        container.cover(slice(bytes, 0, stream.consumed));
        return;
      }
    }
  }
}

bool is_pgp_packet(Bytes bytes) {
  return number_at(bytes, 1, 1) - 1 < 3;
}

void open_pgp_packet(Bytes bytes, Container& container) {
  constexpr std::array kCodecs{Codec::kDeflate, Codec::kZlib, Codec::kBzip2};
  open_stream(kCodecs.at(number_at(bytes, 1, 1) - 1), slice(bytes, 2), container);
}

bool is_slide_object(Bytes bytes) {
  return is_zlib(slice(bytes, kSlideObjectHeader));
}

void open_slide_object(Bytes bytes, Container& container) {
  open_stream(Codec::kZlib, slice(bytes, kSlideObjectHeader), container);
}

}  // namespace aid::formats
