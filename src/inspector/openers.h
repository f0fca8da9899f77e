#pragma once

#include "inspector/decoders.h"
#include "inspector/yield.h"

// Each open function gets the bytes from a container's start to the end of the item around it.
// It yields the members, covers what it has unpacked, and reports what it cannot.
namespace aid::inspector {

// zip.cpp
void open_zip(Bytes bytes, Yield& yield);
// Every archive whose directory lies in bytes that are not covered, wherever it starts.
void open_zips_within(Bytes bytes, Yield& yield);
[[nodiscard]] bool is_zip_entry(Bytes bytes);
void open_zip_entry(Bytes bytes, Yield& yield);

// compressed.cpp
void open_compressed(Codec codec, Bytes bytes, Yield& yield);
// For codecs that have no signature: it counts as one if most of the bytes decode.
void try_unmarked_codecs(Bytes bytes, Yield& yield);

// archives.cpp
enum class Archive : std::uint8_t {
  k7z,
  kAr,
  kCab,
  kCompress,
  kCpio,
  kIso,
  kLha,
  kLz4,
  kRar,
  kTar,
  kUuencode,
  kWarc,
  kXar,
  kZipEntry,
};
void open_archive(Archive kind, Bytes bytes, Yield& yield);

// pdf.cpp
void open_pdf(Bytes bytes, Yield& yield);
// A stream that no cross-reference names, such as one of an earlier revision.
void open_stray_pdf_stream(Bytes bytes, Yield& yield);

// compound_file.cpp: the container of .doc, .xls, .ppt, .msg and .msi.
void prepare_compound_files();
void open_compound_file(Bytes bytes, Yield& yield);

// mail.cpp
void prepare_mail();
void open_mail(Bytes bytes, Yield& yield);

// encoded_text.cpp
// With `is_a_file`, a run that fills all of the bytes is a file too.
void decode_base64_runs(Bytes bytes, bool is_a_file, Yield& yield);
void open_utf16(Bytes bytes, Yield& yield);
void open_rtf_object(Bytes bytes, Yield& yield);

}  // namespace aid::inspector
