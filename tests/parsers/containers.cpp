// The inspector's own parsers, each called directly and without looking into what comes out.
#include <algorithm>
#include <array>

#include "base/encoding.h"
#include "formats/archives/archives.h"
#include "formats/archives/zip_directory.h"
#include "formats/archives/zip_reduce.h"
#include "formats/compression/streams.h"
#include "formats/mail/mail.h"
#include "formats/office/encryption.h"
#include "formats/office/office.h"
#include "formats/pdf/pdf.h"
#include "formats/pdf/pixels.h"
#include "formats/pdf/syntax.h"
#include "formats/programs/programs.h"
#include "formats/registry.h"
#include "formats/sealed_formats.h"
#include "formats/text/text.h"
#include "formats/unpack.h"
#include "parsers/target.h"
#include "parsers/unpacking.h"

namespace aid::parsers {
namespace {

using namespace std::string_literals;
using namespace aid::formats;

bool gives_only(const Unpacked& unpacked, Bytes content) {
  return unpacked.obstacle == Obstacle::kNone && unpacked.contents.size() == 1 &&
         unpacked.contents.front() == content;
}

// Opens the bytes at each place where `signature` stands and `confirm` agrees.
bool opens_at_each(Bytes bytes, Bytes signature, Opener open, bool (*confirm)(Bytes) = nullptr) {
  const Format format{.signature = signature, .open = open, .confirm = confirm};
  const auto open_all = [&](Bytes rest, Container& container) {
    for (; !(rest = slice(rest, rest.find(signature))).empty(); rest = slice(rest, 1)) {
      if (!container.is_stopped() && format.matches(rest)) {
        open(rest, container);
      }
    }
  };
  return bytes.contains(signature) && !checked_open(bytes, open_all).contents.empty();
}

void check_reduce(Bytes bytes) {
  constexpr std::size_t kDeclaredSize = 5000;
  std::size_t made = 0;
  const Decoded stream =
      zip::unreduce(bytes, 1 + bytes.size() % 4, kDeclaredSize, [&](Bytes piece) {
        made += piece.size();
        return true;
      });
  require(made <= kDeclaredSize, "a reduced entry stops at its size");
  require(!stream.whole || (made == kDeclaredSize && stream.consumed <= bytes.size()),
          "a whole one has its size, and ends inside the input");
}

bool check_zip(Bytes bytes) {
  const std::vector<zip::Entry> entries = zip::read_last_directory(bytes);
  for (const zip::Entry& entry : entries) {
    require(lies_within(entry.name, bytes) && lies_within(entry.start, bytes) &&
                entry.start.starts_with(zip::kEntrySignature),
            "a listed entry has a header inside the archive");
  }
  const Unpacked unpacked = checked_open(bytes, open_zip);
  opens_at_each(bytes, zip::kEntrySignature, open_zip_entry, is_zip_entry);
  if (!bytes.starts_with("PK")) {
    check_reduce(bytes);
  }
  const std::string archive = stored_zip({{"a", bytes}});
  require(gives_only(checked_open(archive, open_zip), bytes),
          "a stored member comes out as it is, even if it is an archive");
  return !entries.empty() && unpacked.obstacle == Obstacle::kNone;
}

void check_pixels(Bytes pixels) {
  const Unpacked unpacked = checked_open(pixels, [](Bytes bytes, Container& container) {
    pdf::PixelWriter writer(container);
    writer.write(bytes);
    writer.finish();
    container.end_file();
  });
  const Bytes written = unpacked.contents.empty() ? Bytes() : unpacked.contents.front();
  constexpr std::size_t kEdge = 48;
  require(written.size() <= pixels.size() && written.starts_with(pixels.substr(0, kEdge)) &&
              written.ends_with(pixels.substr(pixels.size() - std::min(pixels.size(), kEdge))),
          "a picture is shortened only in its middle");
  require(written == pixels || !looks_like_file(pixels), "a file among pixels is written whole");
}

bool check_pdf(Bytes bytes) {
  const Bytes first = pdf::first_document(bytes);
  require(bytes.starts_with(first) && first.empty() == bytes.empty(), "a document is at the start");
  require(first == bytes || has_at(bytes, first.size(), kPdfHeader),
          "it ends where another starts");
  for (const std::size_t offset : pdf::find_encryption(bytes, {})) {
    require(has_at(bytes, offset, "/"), "a security handler is a name");
  }
  Coverage streams;
  streams.cover(bytes);
  require(pdf::find_encryption(bytes, streams).empty(), "no stream is searched for a handler");
  require(!is_pdf_behind_other_bytes(bytes) || bytes.find(kPdfHeader) <= kLatestPdfHeader,
          "a header counts only where readers look for it");
  std::ignore = names_a_pdf_root(slice(bytes, bytes.find(kPdfRoot)));
  std::ignore = is_pdf_trailer(slice(bytes, bytes.find(kPdfTrailer)));
  check_pixels(bytes);
  opens_at_each(bytes, "stream", open_stray_pdf_stream, is_stray_pdf_stream);
  return opens_at_each(bytes, kPdfHeader, carve_pdf, starts_a_pdf);
}

bool check_office(Bytes bytes) {
  if (bytes.starts_with(kCompoundFile)) {
    return checked_open(bytes, open_compound_file).obstacle == Obstacle::kNone;
  }
  // The stream EncryptionInfo of "agile" encryption.
  if (has_at(bytes, 2, "\4\0"sv)) {
    const PackageCipher cipher = package_cipher(bytes, kBuiltInPassword);
    require(!cipher || cipher(0, bytes).size() <= bytes.size(), "decryption adds no bytes");
    return static_cast<bool>(cipher);
  }
  if (has_at(bytes, 8, "LZFu")) {
    return !checked_open(bytes, open_compressed_rtf).contents.empty();
  }
  if (const auto plain =
          is_encrypted_workbook(bytes) ? decrypt_workbook(bytes, kBuiltInPassword) : std::nullopt) {
    require(plain->size() == bytes.size(), "each record of a workbook keeps its place");
    return true;
  }
  const std::string object = "\\objdata " + to_hex(bytes) + "}00";
  require(bytes.empty() || gives_only(checked_open(object, open_rtf_object), bytes),
          "an RTF object comes out as it was, and ends with its group");
  return opens_at_each(bytes, "\\objdata", open_rtf_object);
}

void check_round_trips(Bytes bytes) {
  // This makes each encoding long enough to be decoded, and gives base64 letters of both cases.
  const std::string content = std::string(70, 'a').append(bytes);
  const auto as_base64 = [](Bytes text, Container& container) {
    decode_base64_runs(text, true, container);
  };
  require(gives_only(checked_open("data:;base64," + to_base64(content) + '"', as_base64), content),
          "base64 comes out as it was");
  require(gives_only(checked_open("x'" + to_hex(content) + '\'', decode_hex_runs), content),
          "hexadecimal comes out as it was");
}

bool check_encoded_text(Bytes bytes) {
  require(bytes.ends_with(without_preamble(bytes)), "a preamble is only at the start");
  require(mail_type_of(bytes) != "application/mbox" || is_mime(bytes), "a mailbox is opened");
  check_round_trips(slice(bytes, 0, 256));
  const Unpacked unpacked = checked_open(bytes, [](Bytes text, Container& container) {
    if (is_signed_data(text)) {
      open_signed_data(text, container);
    } else if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
      open_utf16(text, container);
    } else if (is_mime(text)) {
      open_mail(text, container);
    } else {
      decode_base64_runs(text, true, container);
      decode_hex_runs(text, container);
    }
  });
  return !unpacked.contents.empty();
}

bool check_codec(Codec codec, Bytes bytes) {
  std::string made;
  const Decoded stream = decode(codec, bytes, [&](Bytes piece) {
    require(made.size() < kSmallLimits.largest_part, "a decoder stops when it is told to");
    return made.append(piece).size() < kSmallLimits.largest_part;
  });
  require(stream.consumed <= bytes.size(), "a stream ends inside the input");
  const Unpacked unpacked = checked_open(
      bytes, [&](Bytes all, Container& container) { open_stream(codec, all, container); });
  require(stream.whole || made.size() >= kSmallLimits.largest_part ||
              unpacked.obstacle != Obstacle::kNone,
          "a broken stream is reported");
  return stream.whole;
}

bool check_streams(Bytes bytes) {
  constexpr auto kCodecs = std::to_array<std::pair<Bytes, Codec>>({{"\x1f\x8b", Codec::kGzip},
                                                                   {"x", Codec::kZlib},
                                                                   {"BZh", Codec::kBzip2},
                                                                   {"\3757zXZ", Codec::kXz},
                                                                   {"]", Codec::kLzma},
                                                                   {"LZIP", Codec::kLzip},
                                                                   {"(\xb5", Codec::kZstd}});
  // Every check of a header must bear any bytes, whatever signature they have.
  for (const Format& format : all_formats()) {
    std::ignore = format.confirm != nullptr && format.confirm(bytes);
  }
  require(seal_of(bytes) == Obstacle::kNone || looks_like_file(bytes), "what is sealed is a file");
  for (const auto& [signature, codec] : kCodecs) {
    if (bytes.starts_with(signature)) {
      return check_codec(codec, bytes);
    }
  }
  if (bytes.starts_with("PACK")) {
    return !checked_open(bytes, open_git_pack).contents.empty();
  }
  checked_open(bytes, try_unmarked_codecs);
  opens_at_each(bytes, "\x78\x9c", open_zlib_within);
  opens_at_each(bytes, "\x10\0\x11\x10"sv, open_slide_object, is_slide_object);
  opens_at_each(slice(bytes, 0, bytes.starts_with('\xa3') ? bytes.size() : 0), "\xa3",
                open_pgp_packet, is_pgp_packet);
  return opens_at_each(bytes, "MZ", carve_windows_program, is_windows_program);
}

constexpr Bytes kZlibOfA = "\x78\x9c\x4b\4\0\0\x62\0\x62"sv;

}  // namespace

Target zip_archives() {
  return {.name = "zip",
          .check = check_zip,
          .examples = {stored_zip({{"a.txt", "one"}, {"folder/", ""}, {"b", "two"}}),
                       stored_zip({{"META-INF/manifest.xml", "<m:encryption-data/>"}}),
                       // Reduced data: no byte has followers, and a letter is repeated.
                       std::string(192, '\0') + "a\x90\x0f\xff\0\x90\x7f\xff\0"s},
          .words = {"PK\3\4", "PK\1\2", "PK\5\6", "PK\6\6", "PK\6\7", "\xff\xff\xff\xff",
                    "\1\0\x10\0"s, "\2\0"s, "\x08\0"s, "\x0e\0"s, "\x90"}};
}

Target pdf_syntax() {
  const std::string document =
      "%PDF-1.4\n1 0 obj\n<</Filter/St#61ndard>>\nendobj\n2 0 obj\n<<>>stream\n" +
      std::string(kZlibOfA) + "\nendstream\ntrailer<</Root 2 0 R/Encrypt 1 0 R>>\n%%EOF\n";
  return {.name = "pdf",
          .check = check_pdf,
          .examples = {document, document + document, "BM" + std::string(400, '\xff') + "end"},
          .words = {"%PDF-", "%%EOF", "\n3 0 obj", "endobj", "/Encrypt", "/Filter", "/Adobe.PubSec",
                    "stream\r\n", "#", "trailer", "/Root"}};
}

Target office_files() {
  return {.name = "office",
          .check = check_office,
          .examples = {R"({\rtf1{\object{\*\objdata 61{\*\comment 00}\par 62}}})",
                       "\0\0\0\0\0\0\0\0LZFu\0\0\0\0\5\0\x0f-\x0e\x10"s,
                       // A workbook under Excel 95's obfuscation.
                       "\x09\x08\0\0\x2f\0\6\0\0\0\x59\xb3\x0a\x9a\x85\0\6\0sheets\x0a\0\0\0"s,
                       "\4\0\4\0\x40\0\0\0"s +
                           R"(<e><d saltValue="AA==" cipherAlgorithm="AES" hashAlgorithm="SHA1" )"
                           R"(cipherChaining="ChainingModeCBC"/><k spinCount="1" keyBits="128" )"
                           R"(hashAlgorithm="SHA1" encryptedKeyValue="AA=="/></e>)"},
          .words = {"{\\*", "}", "\\objdata", "\x2f\0"s, "\1\0\1\0\1\0"s, "\1\0\2\0\2\0"s, "SHA512",
                    "\xfe\xff\xff\xff", "\xff\xff\xff\xff"}};
}

Target encoded_text() {
  const std::string prose = "Invoice 1042, payable within thirty days of its date, with thanks.";
  return {.name = "encoded_text",
          .check = check_encoded_text,
          .examples = {to_base64(prose), to_hex(prose), "\xff\xfeh\0i\0"s,
                       "From a\nFrom: a@b\nTo: c\nContent-Type: text/plain\n\na\nFrom b\nTo: d\n\n",
                       // Signed data of indefinite length.
                       "\x30\x80\6\x09\x2a\x86\x48\x86\xf7\x0d\1\7\2\xa0\x80\x30\x80\2\1\1\x31\0"
                       "\x30\x80\6\1\1\xa0\x80\x24\x80\4\2hi\0\0"s},
          .words = {"\r\n", "\n> ", "\\n", "&#10;", "\\/", "\\u002b", ";base64,", "-", "=", "<",
                    "504b0304", "\nFrom ", "\x30\x80", "\x84\xff\xff\xff\xff"}};
}

Target streams() {
  const std::string zlib(kZlibOfA);
  return {.name = "streams",
          .check = check_streams,
          .examples = {"\x1f\x8b\x08\0\0\0\0\0\2\3\x4b\4\0\x43\xbe\xb7\xe8\1\0\0\0"s, zlib,
                       "PACK\0\0\0\2\0\0\0\2\x31"s + zlib + "\x61\x0a" + zlib, "\xa3\2" + zlib,
                       "\x10\0\x11\x10\0\0\0\0\0\0\0\0"s + zlib,
                       "-MZ" + std::string(58, '\0') + "\x40\0\0\0PE\0\0\0\0\1\0"s +
                           std::string(56, '\0')},
          .words = {"\x78\x9c", "\x1f\x8b\x08", "MZ", "PE\0\0"s, "ustar", "070701", "Rar!\x1a\7",
                    "-lh5-", "begin 644 a\n", "\x50\x2a\x4d\x18", "\x80", "\xff\xff\xff\xff"}};
}

}  // namespace aid::parsers
