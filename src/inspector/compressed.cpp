#include "inspector/openers.h"

namespace aid::inspector {
namespace {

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

}  // namespace

void open_compressed(Codec codec, Bytes bytes, Yield& yield) {
  const Bytes signature = slice(bytes, 0, 3);
  const bool concatenates = codec != Codec::kZlib && codec != Codec::kDeflate;
  bool is_whole = true;
  // Streams in a row are one file, and a threat may lie across two of them.
  for (Bytes rest = bytes; rest.starts_with(signature);) {
    const Decoded stream = decode(codec, rest, [&](Bytes piece) { return yield.append(piece); });
    if (!stream.whole) {
      yield.report(stream.lacks_memory ? Obstacle::kTooLarge : Obstacle::kDamaged);
      is_whole = false;
      break;
    }
    yield.cover(slice(rest, 0, stream.consumed));
    rest = concatenates ? skip_padding(codec, slice(rest, stream.consumed)) : Bytes();
  }
  yield.keep_file(is_whole);
}

void try_unmarked_codecs(Bytes bytes, Yield& yield) {
  constexpr std::size_t kShortest = 24;
  // By chance, other data decodes for a while too. A real stream does not stay smaller than it is.
  constexpr std::size_t kMostGrowthOnTrial = 2000;
  for (const Codec codec : {Codec::kBrotli, Codec::kDeflate}) {
    std::size_t made = 0;
    const Decoded trial = decode(codec, bytes, [&](Bytes piece) {
      yield.count_touched(piece.size());
      made += piece.size();
      return made / kMostGrowthOnTrial < bytes.size();
    });
    const bool is_bomb = made / kMostGrowthOnTrial >= bytes.size();
    if ((trial.whole || is_bomb) && made > 0 && trial.consumed >= kShortest &&
        (is_bomb || trial.consumed > bytes.find_last_not_of('\0') / 2)) {
      const Decoded stream = decode(codec, bytes, [&](Bytes piece) { return yield.append(piece); });
      yield.keep_file(stream.whole);
      yield.cover(slice(bytes, 0, stream.whole ? stream.consumed : 0));
      return;
    }
  }
}

}  // namespace aid::inspector
