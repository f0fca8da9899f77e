#include "formats/archives/zip_entry.h"

#include <map>

#include "formats/archives/zip_reduce.h"

namespace aid::formats::zip {
namespace {

constexpr std::uint64_t kStored = 0;
constexpr std::uint64_t kFirstReduced = 2;
constexpr std::uint64_t kLastReduced = 5;
constexpr std::uint64_t kLzma = 14;

Decoded decode_lzma(const Entry& entry, Bytes data, const Sink& sink) {
  constexpr std::uint64_t kHasEndMarker = 0x02;
  constexpr std::size_t kPreambleSize = 9;
  const std::uint64_t size = (entry.flags & kHasEndMarker) != 0 ? UINT64_MAX : entry.size;
  const std::string header = std::string(slice(data, 4, 5)) + little_endian(size, 8);
  Decoded stream = decode(Codec::kLzma, slice(data, kPreambleSize), sink, header);
  stream.consumed += kPreambleSize;
  return stream;
}

}  // namespace

std::optional<Decoded> decode_entry(const Entry& entry, const Sink& sink) {
  const Bytes data = entry.data();
  static const std::map<std::uint64_t, Codec> kCodecs{
      {8, Codec::kDeflate}, {12, Codec::kBzip2}, {93, Codec::kZstd}, {95, Codec::kXz}};
  if (entry.method == kStored) {
    const Bytes stored = slice(data, 0, entry.packed_size);
    return Decoded{.whole = sink(stored) && stored.size() == entry.packed_size,
                   .consumed = stored.size()};
  }
  if (entry.method == kLzma) {
    return decode_lzma(entry, data, sink);
  }
  if (entry.method >= kFirstReduced && entry.method <= kLastReduced) {
    return unreduce(data, static_cast<unsigned>(entry.method - 1), entry.size, sink);
  }
  const auto codec = kCodecs.find(entry.method);
  return codec == kCodecs.end() ? std::nullopt : std::optional(decode(codec->second, data, sink));
}

}  // namespace aid::formats::zip
