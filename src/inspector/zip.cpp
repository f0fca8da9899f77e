#include <map>
#include <string>

#include "inspector/openers.h"
#include "inspector/zip_directory.h"

// Not through libarchive, which believes declared sizes and skips the data of entries that call
// themselves folders or links. Other programs extract those.
namespace aid::inspector {
namespace {

constexpr std::uint64_t kStored = 0;
constexpr std::uint64_t kLzma = 14;
constexpr std::uint64_t kHighestMethod = 99;

Decoded decode_lzma(const zip::Entry& entry, Bytes data, const Sink& sink) {
  constexpr std::uint64_t kHasEndMarker = 0x02;
  constexpr std::size_t kPreambleSize = 9;
  const std::uint64_t size = (entry.flags & kHasEndMarker) != 0 ? UINT64_MAX : entry.size;
  std::string header(slice(data, 4, 5));
  for (unsigned shift = 0; shift < 64; shift += 8) {
    header += static_cast<char>(size >> shift);
  }
  Decoded stream = decode(Codec::kLzma, slice(data, kPreambleSize), sink, header);
  stream.consumed += kPreambleSize;
  return stream;
}

// Empty for a method that has no decoder here.
std::optional<Decoded> decode_entry(const zip::Entry& entry, Bytes data, const Sink& sink) {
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
  const auto codec = kCodecs.find(entry.method);
  return codec == kCodecs.end() ? std::nullopt : std::optional(decode(codec->second, data, sink));
}

void unpack(const zip::Entry& entry, Yield& yield) {
  const zip::Entry local = zip::local_entry(entry.start);
  const Bytes data = slice(entry.start, entry.header_size());
  yield.cover(slice(entry.start, 0, zip::kEntrySignature.size()));
  if (entry.is_encrypted() || local.is_encrypted()) {
    yield.report(Obstacle::kEncrypted);
    return;
  }
  std::uint64_t checksum = 0;
  const auto stream = decode_entry(entry, data, [&](Bytes piece) {
    checksum = checksum_of(piece, checksum);
    return yield.append(piece);
  });
  if (!stream) {
    open_archive(Archive::kZipEntry, entry.start, yield);
    return;
  }
  yield.keep_file(stream->whole && checksum == entry.checksum);
  if (stream->lacks_memory) {
    yield.report(Obstacle::kTooLarge);
  }
  if (stream->whole) {
    yield.cover(slice(data, 0, stream->consumed));
  }
  // Some writers give an empty entry a method but no stream.
  const bool is_empty = entry.packed_size == 0 && entry.checksum == 0 && checksum == 0;
  if (!is_empty && (!stream->whole || checksum != entry.checksum)) {
    yield.report(Obstacle::kDamaged);
  }
  // Programs disagree on which header to believe, so each would extract other bytes.
  if (local.method != entry.method && !is_empty) {
    yield.report(Obstacle::kUnsupported);
  }
}

// ODF encrypts inside ordinary entries, and says so in its manifest.
bool declares_encryption(const zip::Entry& entry) {
  constexpr std::size_t kLongestManifest = 1U << 22U;
  std::string manifest;
  if (entry.name == "META-INF/manifest.xml") {
    decode_entry(entry, slice(entry.start, entry.header_size()), [&](Bytes piece) {
      return manifest.append(slice(piece, 0, kLongestManifest)).size() < kLongestManifest;
    });
  }
  return manifest.contains(":encryption-data");
}

// Returns whether it found a directory with entries.
bool open_directories(Bytes bytes, Yield& yield) {
  bool found = false;
  // The last first: an archive that is stored in another is then covered, and opened as a member.
  std::vector<std::size_t> ends;
  for (Bytes gap = yield.first_gap(bytes); !gap.empty();) {
    constexpr std::size_t kStride = 1U << 20U;
    const Bytes stretch = slice(gap, 0, kStride + zip::kEndSignature.size() - 1);
    for (std::size_t at = 0; (at = stretch.find(zip::kEndSignature, at)) != Bytes::npos; ++at) {
      ends.push_back(stretch.data() + at - bytes.data());
    }
    yield.count_touched(stretch.size());
    gap = yield.first_gap({slice(gap, kStride).begin(), bytes.end()});
  }
  for (auto end = ends.rbegin(); end != ends.rend() && !yield.stopped(); ++end) {
    const Bytes signature = slice(bytes, *end, zip::kEndSignature.size());
    const auto entries =
        yield.first_gap(signature).empty() ? std::nullopt : zip::read_directory(bytes, *end);
    if (!entries) {
      continue;
    }
    yield.cover(signature);
    for (const zip::Entry& entry : *entries) {
      if (declares_encryption(entry)) {
        yield.report(Obstacle::kEncrypted);
      }
      if (!yield.stopped()) {
        unpack(entry, yield);
      }
    }
    found = found || !entries->empty();
  }
  return found;
}

}  // namespace

void open_zip(Bytes bytes, Yield& yield) {
  if (!open_directories(bytes, yield)) {
    yield.report(Obstacle::kDamaged);
  }
}

void open_zips_within(Bytes bytes, Yield& yield) {
  open_directories(bytes, yield);
}

bool is_zip_entry(Bytes bytes) {
  constexpr std::uint64_t kLongestName = 4096;
  const zip::Entry entry = zip::local_entry(bytes);
  // A program that handles archives holds the signature too, with code behind it.
  return entry.method <= kHighestMethod && entry.header_size() < bytes.size() &&
         entry.name.size() <= kLongestName &&
         (entry.method == 8 ||
          (!entry.name.empty() &&
           std::ranges::none_of(
               entry.name, [](char c) { return static_cast<unsigned char>(c) < ' '; })));
}

void open_zip_entry(Bytes bytes, Yield& yield) {
  unpack(zip::local_entry(bytes), yield);
}

}  // namespace aid::inspector
