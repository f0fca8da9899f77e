// Every format that AID opens. This file is compiled twice: for the inspector, and with
// AID_TRIAGE for a light program that passes a file on as soon as it would need a large library.
#include "formats/registry.h"

#include <array>

#include "formats/archives/archives.h"
#include "formats/archives/zip_directory.h"
#include "formats/compression/streams.h"
#include "formats/mail/mail.h"
#include "formats/office/office.h"
#include "formats/pdf/pdf.h"
#include "formats/programs/programs.h"
#include "formats/text/text.h"

namespace aid::formats {
namespace {

// Marks an opener that needs one of the large libraries.
template <Opener kOpen>
void heavy([[maybe_unused]] Bytes bytes, Container& container) {
#ifdef AID_TRIAGE
  container.report(Obstacle::kTooLarge);
#else
  kOpen(bytes, container);
#endif
}

template <Archive kKind>
void open_as(Bytes bytes, Container& container) {
  open_archive(kKind, bytes, container);
}

template <Archive kKind>
constexpr Opener kArchive = heavy<open_as<kKind>>;  // NOLINT(modernize-avoid-c-style-cast): none.

template <Codec kCodec>
void stream(Bytes bytes, Container& container) {
  open_stream(kCodec, bytes, container);
}

using enum Match;

// Tar leads because it starts with a name, which can look like anything.
constexpr auto kFormats = std::to_array<Format>({
    {"", kArchive<Archive::kTar>, kProof, kNone, is_tar},
    {"ustar", kArchive<Archive::kTar>, kNone, kHint, is_tar, 257},
    {zip::kEntrySignature, open_zip},
    {zip::kEntrySignature, open_zip_entry, kNone, kHint, is_zip_entry},
    {kPdfHeader, heavy<open_pdf>},
    {kPdfHeader, heavy<carve_pdf>, kNone, kHint, starts_a_pdf},
    {kPdfRoot, heavy<open_pdf_without_header>, kNone, kHint, names_a_pdf_root},
    {kPdfTrailer, heavy<open_pdf_without_header>, kNone, kHint, is_pdf_trailer},
    {kPdfTableOffset, heavy<open_pdf_without_header>, kNone, kHint},
    {kCompoundFile, heavy<open_compound_file>, kProof, kHint},
    {kSevenZip, heavy<open_7z>, kNone, kProof, is_7z},
    {kSevenZip, heavy<open_7z>},
    {"Rar!\x1a\x07", kArchive<Archive::kRar>, kNone, kProof, is_rar},
    {"Rar!\x1a\x07", kArchive<Archive::kRar>},
    {"MSCF\0\0\0\0"sv, kArchive<Archive::kCab>, kProof, kHint, is_cab},
    {"xar!\0"sv, kArchive<Archive::kXar>, kProof, kHint},
    {"PACK\0\0\0\2"sv, open_git_pack, kHint, kHint},
    {kSqlite, heavy<open_sqlite>, kProof, kHint, is_sqlite},
    {"\x1f\x8b\x08", stream<Codec::kGzip>, kProof, kHint, is_gzip},
    {"\3757zXZ\0"sv, stream<Codec::kXz>, kProof, kHint},
    {"\x28\xb5\x2f\xfd", stream<Codec::kZstd>, kProof, kHint},
    {"BZh", stream<Codec::kBzip2>, kProof, kHint, is_bzip2},
    {"LZIP\1", stream<Codec::kLzip>, kProof, kHint},
    {"\x04\x22\x4d\x18", kArchive<Archive::kLz4>, kProof, kHint},
    {"\x02\x21\x4c\x18", kArchive<Archive::kLz4>, kProof, kHint},
    {"\1CD001", kArchive<Archive::kIso>, kProof, kHint, nullptr, 32768},
    {"!<arch>\n", kArchive<Archive::kAr>, kProof, kHint, is_ar},
    {"WARC/", kArchive<Archive::kWarc>, kHint},
    {"07070", kArchive<Archive::kCpio>, kProof, kHint, is_ascii_cpio},
    {"\xc7\x71", kArchive<Archive::kCpio>, kHint, kHint, is_binary_cpio},
    {"-l", kArchive<Archive::kLha>, kProof, kHint, is_lha, 2},
    {"\x1f\x9d", heavy<open_unix_compress>, kHint},
    {"\x1f\x9d\x90", heavy<open_unix_compress>, kNone, kHint},
    {"LZFu", open_compressed_rtf, kHint, kNone, nullptr, 8},
    {"0", heavy<open_signed_data>, kProof, kNone, is_signed_data},
    {"\xa3", open_pgp_packet, kHint, kNone, is_pgp_packet},
    {"\xff\xfe", open_utf16, kHint},
    {"\xfe\xff", open_utf16, kHint},
    {"", heavy<open_mail>, kProof, kNone, is_mime},
    {"", heavy<open_pdf>, kHint, kNone, is_pdf_behind_other_bytes},
    {"\x5d\0\0"sv, stream<Codec::kLzma>, kProof, kHint, is_lzma_of_unknown_size},
    {"\xff\0"sv, stream<Codec::kLzma>, kNone, kHint, is_lzma_of_unknown_size, 12},
    {"\x5d\0\0"sv, stream<Codec::kLzma>, kNone, kHint, is_lzma},
    {"", stream<Codec::kLzma>, kHint, kNone, is_lzma},
    {"", stream<Codec::kZlib>, kHint, kNone, is_zlib},
    {"\x78\x01", open_zlib_within, kNone, kHint},
    {"x^", open_zlib_within, kNone, kHint},
    {"\x78\x9c", open_zlib_within, kNone, kHint},
    {"\x78\xda", open_zlib_within, kNone, kHint},
    {"MZ", carve_windows_program, kNone, kHint, is_windows_program},
    {"begin ", kArchive<Archive::kUuencode>, kNone, kHint, is_uuencoded},
    {"\\objdata", open_rtf_object, kNone, kHint},
    {"\\datastore", open_rtf_object, kNone, kHint},
    {"\\themedata", open_rtf_object, kNone, kHint},
    {"stream", open_stray_pdf_stream, kNone, kHint, is_stray_pdf_stream},
    {"\x10\0\x11\x10"sv, open_slide_object, kNone, kHint, is_slide_object},
});

}  // namespace

std::span<const Format> all_formats() {
  return kFormats;
}

MarkupFinder markup_finder() {
#ifdef AID_TRIAGE
  return nullptr;
#else
  return find_in_markup;
#endif
}

void prepare_formats() {
#ifndef AID_TRIAGE
  prepare_compound_files();
  prepare_mail();
  prepare_seven_zip();
#endif
}

}  // namespace aid::formats
