#include "inspector/formats.h"

#include <array>
#include <bit>
#include <bitset>

#include "base/text.h"
#include "base/units.h"
#include "inspector/mail_start.h"
#include "inspector/openers.h"
#include "inspector/sealed_formats.h"
#include "inspector/zip_directory.h"

namespace aid::inspector {
namespace {

// What a match is worth. After a mere hint, bytes that do not parse were never of that format.
enum class Match : std::uint8_t { kNone, kHint, kProof };

struct Format {
  Bytes signature;
  void (*open)(Bytes, Yield&);
  Match at_start = Match::kProof;
  // Anywhere else in a file. Only for a signature of three bytes or more at offset zero.
  Match inside = Match::kNone;
  // A closer look, where the signature alone is too common.
  bool (*confirm)(Bytes) = nullptr;
  std::size_t offset = 0;

  [[nodiscard]] bool matches(Bytes bytes) const {
    return has_at(bytes, offset, signature) && (confirm == nullptr || confirm(bytes));
  }
};

constexpr Bytes kCompoundFile = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

template <Archive kKind>
void archive(Bytes bytes, Yield& yield) {
  open_archive(kKind, bytes, yield);
}

template <Codec kCodec>
void compressed(Bytes bytes, Yield& yield) {
  open_compressed(kCodec, bytes, yield);
}

// PowerPoint's record for an embedded file: its header, two sizes, and a zlib stream.
void open_slide_object(Bytes bytes, Yield& yield) {
  open_compressed(Codec::kZlib, slice(bytes, 12), yield);
}

// OpenPGP's packet of compressed data, as in a file that is signed and not encrypted.
void open_pgp_packet(Bytes bytes, Yield& yield) {
  constexpr std::array kCodecs{Codec::kDeflate, Codec::kZlib, Codec::kBzip2};
  open_compressed(kCodecs.at(number_at(bytes, 1, 1) - 1), slice(bytes, 2), yield);
}

// Old tar has no signature, only this checksum.
bool is_tar(Bytes bytes) {
  constexpr std::size_t kBlock = 512;
  const Bytes field = slice(bytes, 148, 8);
  std::uint64_t declared = 0;
  for (const char digit : slice(field, field.find_first_not_of(' '))) {
    if (digit < '0' || digit > '7') {
      break;
    }
    declared = declared * 8 + (digit - '0');
  }
  std::uint64_t sum = field.size() * ' ';
  for (std::size_t i = 0; declared > 0 && i < kBlock; ++i) {
    sum += i >= 148 && i < 156 ? 0 : number_at(bytes, i, 1);
  }
  return bytes.size() >= kBlock && sum == declared;
}

bool is_zlib(Bytes bytes) {
  const std::uint64_t method = number_at(bytes, 0, 1);
  return (method & 0x8FU) == 8 && (method * 256 + number_at(bytes, 1, 1)) % 31 == 0;
}

// Its first byte holds the settings. Then comes a dictionary size of 2^n or 3 * 2^n.
bool is_lzma(Bytes bytes) {
  const std::uint64_t dictionary = number_at(bytes, 1, 4);
  const std::uint64_t size = number_at(bytes, 5, 8);
  return number_at(bytes, 0, 1) < 225 && dictionary >= 4 * kKiB && std::popcount(dictionary) <= 2 &&
         (size == UINT64_MAX || (size > 0 && size >> 38U == 0)) && has_at(bytes, 13, "\0"sv);
}

bool is_rar(Bytes bytes) {
  if (has_at(bytes, 6, "\1\0"sv)) {
    return checksum_of(slice(bytes, 12, 1 + number_at(bytes, 12, 1))) == number_at(bytes, 8, 4);
  }
  return has_at(bytes, 6, "\0"sv) && has_at(bytes, 9, "s");
}

bool is_uuencoded(Bytes bytes) {
  const auto words = split(cut(slice(bytes, 0, 300), '\n').first, ' ');
  return words.size() >= 3 && words[0] == "begin" && parse_unsigned(words[1]).has_value();
}

using enum Match;

// The first match counts. Tar leads because it starts with a name, which can look like anything.
constexpr auto kFormats = std::to_array<Format>({
    {"", archive<Archive::kTar>, kProof, kNone, is_tar},
    {zip::kEntrySignature, open_zip},
    {zip::kEntrySignature, open_zip_entry, kNone, kHint, is_zip_entry},
    {"%PDF-", open_pdf, kProof, kHint},
    {kCompoundFile, open_compound_file, kProof, kHint},
    {"7z\xbc\xaf\x27\x1c", archive<Archive::k7z>, kNone, kProof,
     [](Bytes b) { return checksum_of(slice(b, 12, 20)) == number_at(b, 8, 4); }},
    {"7z\xbc\xaf\x27\x1c", archive<Archive::k7z>},
    {"Rar!\x1a\x07", archive<Archive::kRar>, kNone, kProof, is_rar},
    {"Rar!\x1a\x07", archive<Archive::kRar>},
    {"MSCF\0\0\0\0"sv, archive<Archive::kCab>, kProof, kHint,
     [](Bytes b) { return has_at(b, 24, "\3\1"); }},
    {"xar!\0"sv, archive<Archive::kXar>},
    {"\x1f\x8b\x08", compressed<Codec::kGzip>, kProof, kHint,
     [](Bytes b) { return number_at(b, 3, 1) < 0x20; }},
    {"\xfd"
     "7zXZ\0"sv,
     compressed<Codec::kXz>, kProof, kHint},
    {"\x28\xb5\x2f\xfd", compressed<Codec::kZstd>, kProof, kHint},
    {"BZh", compressed<Codec::kBzip2>, kProof, kHint,
     [](Bytes b) { return has_at(b, 4, "1AY&SY"); }},
    {"LZIP\1", compressed<Codec::kLzip>, kProof, kHint},
    {"\x04\x22\x4d\x18", archive<Archive::kLz4>, kProof, kHint},
    {"\x02\x21\x4c\x18", archive<Archive::kLz4>},
    {"\1CD001", archive<Archive::kIso>, kProof, kNone, nullptr, 32 * kKiB},
    {"!<arch>\n", archive<Archive::kAr>, kHint},
    {"WARC/", archive<Archive::kWarc>, kHint},
    {"07070", archive<Archive::kCpio>, kHint},
    {"\xc7\x71", archive<Archive::kCpio>, kHint},
    {"-l", archive<Archive::kLha>, kProof, kNone,
     [](Bytes b) { return has_at(b, 6, "-") && number_at(b, 20, 1) <= 3 && b.size() > 21; }, 2},
    {"\x1f\x9d", archive<Archive::kCompress>, kHint},
    {"\xa3", open_pgp_packet, kHint, kNone, [](Bytes b) { return number_at(b, 1, 1) - 1 < 3; }},
    {"\xff\xfe", open_utf16, kHint},
    {"\xfe\xff", open_utf16, kHint},
    {"", open_mail, kProof, kNone, is_mail},
    {"", compressed<Codec::kLzma>, kHint, kNone, is_lzma},
    {"", compressed<Codec::kZlib>, kHint, kNone, is_zlib},
    {"begin ", archive<Archive::kUuencode>, kNone, kHint, is_uuencoded},
    {"\\objdata", open_rtf_object, kNone, kHint},
    {"\\datastore", open_rtf_object, kNone, kHint},
    {"\\themedata", open_rtf_object, kNone, kHint},
    {"stream\n", open_stray_pdf_stream, kNone, kHint, [](Bytes b) { return is_zlib(slice(b, 7)); }},
    {"stream\r\n", open_stray_pdf_stream, kNone, kHint,
     [](Bytes b) { return is_zlib(slice(b, 8)); }},
    {"\x10\0\x11\x10"sv, open_slide_object, kNone, kHint,
     [](Bytes b) { return is_zlib(slice(b, 12)); }},
});

const Format* format_at_start(Bytes bytes) {
  const auto* found = std::ranges::find_if(kFormats, [&](const Format& format) {
    return format.at_start != kNone && format.matches(bytes);
  });
  return found == kFormats.end() ? nullptr : found;
}

// Whether a signature that is searched for starts with these two bytes.
const std::bitset<1U << 16U>& signature_starts() {
  static const auto kStarts = [] {
    std::bitset<1U << 16U> starts;
    for (const Format& format : kFormats) {
      if (format.inside != kNone) {
        starts.set(number_at(format.signature, 0, 2));
      }
    }
    return starts;
  }();
  return kStarts;
}

struct Find {
  const Format* format = nullptr;
  const char* at = nullptr;
};

// The first signature that starts in `gap`. What it begins may reach up to `end`.
Find first_signature(Bytes gap, const char* end) {
  const auto& starts = signature_starts();
  const char* last = std::min(gap.end(), end - 1);
  for (const char* at = gap.begin(); at < last; ++at) {
    if (starts[static_cast<unsigned char>(at[0]) + 256U * static_cast<unsigned char>(at[1])]) {
      for (const Format& format : kFormats) {
        if (format.inside != kNone && format.matches({at, end})) {
          return {.format = &format, .at = at};
        }
      }
    }
  }
  return {.at = gap.end()};
}

void search(const Item& item, const Format* opened, Yield& yield) {
  const Bytes bytes = item.bytes;
  // These cut what they hold into pages, so a whole archive in them looks damaged from outside.
  const bool is_paged = bytes.starts_with(kCompoundFile) || bytes.starts_with("SQLite format 3");
  for (Bytes gap = yield.first_gap(bytes); !gap.empty() && !yield.stopped();) {
    const auto [format, at] = first_signature(slice(gap, 0, kMiB), bytes.end());
    yield.count_touched(at - gap.begin());
    const bool is_done = at == bytes.begin() && opened != nullptr && format != nullptr &&
                         opened->open == format->open;
    if (format != nullptr && !is_done) {
      yield.set_guessed(item.guessed || is_paged || format->inside == kHint);
      format->open({at, bytes.end()}, yield);
    }
    gap = yield.first_gap({format == nullptr ? at : at + 1, bytes.end()});
  }
}

}  // namespace

void look_into(const Item& item, Yield& yield) {
  // A token or a key in some text is not a way to hide a file.
  constexpr std::size_t kLargestToken = 4 * kKiB;
  const Format* format = format_at_start(item.bytes);
  const Obstacle seal = seal_of(item.bytes);
  if (seal != Obstacle::kNone && (format == nullptr || format->at_start == kHint) &&
      (!item.guessed || item.bytes.size() > kLargestToken)) {
    yield.report(seal);
  } else if (format != nullptr) {
    yield.set_guessed(item.guessed || format->at_start == kHint);
    format->open(item.bytes, yield);
  }

  yield.set_guessed(true);
  if (format == nullptr || format->at_start == kHint) {
    try_unmarked_codecs(item.bytes, yield);
  }
  open_zips_within(item.bytes, yield);
  search(item, format, yield);
  yield.set_guessed(true);
  for (Bytes gap = yield.first_gap(item.bytes); !gap.empty();
       gap = yield.first_gap({gap.end(), item.bytes.end()})) {
    decode_base64_runs(gap, !item.guessed && gap.size() == item.bytes.size(), yield);
  }
}

bool looks_like_file(Bytes bytes) {
  const Format* format = format_at_start(bytes);
  return (format != nullptr && format->at_start == kProof) || seal_of(bytes) != Obstacle::kNone ||
         (bytes.starts_with("MZ") && has_at(bytes, number_at(bytes, 60, 4), "PE\0\0"sv)) ||
         bytes.starts_with("\177ELF") || bytes.starts_with("\xcf\xfa\xed\xfe") ||
         // The antivirus test file, which counts only at the start of a file.
         bytes.starts_with("X5O!") || (format != nullptr && is_zlib(bytes) && bytes[0] == 'x');
}

}  // namespace aid::inspector
