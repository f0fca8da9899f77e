#pragma once

#include "formats/container.h"

namespace aid::formats {

inline constexpr Bytes kSevenZip = "7z\xbc\xaf\x27\x1c";
inline constexpr Bytes kSqlite = "SQLite format 3\0"sv;

// headers.cpp
[[nodiscard]] bool is_7z(Bytes bytes);
[[nodiscard]] bool is_ar(Bytes bytes);
[[nodiscard]] bool is_ascii_cpio(Bytes bytes);
[[nodiscard]] bool is_binary_cpio(Bytes bytes);
[[nodiscard]] bool is_cab(Bytes bytes);
[[nodiscard]] bool is_lha(Bytes bytes);
[[nodiscard]] bool is_rar(Bytes bytes);
[[nodiscard]] bool is_sqlite(Bytes bytes);
[[nodiscard]] bool is_tar(Bytes bytes);
[[nodiscard]] bool is_uuencoded(Bytes bytes);

// zip.cpp
void open_zip(Bytes bytes, Container& container);
// Every archive whose directory lies in bytes that are not covered, wherever it starts.
void open_zips_within(Bytes bytes, Container& container);
[[nodiscard]] bool is_zip_entry(Bytes bytes);
void open_zip_entry(Bytes bytes, Container& container);

// libarchive.cpp
enum class Archive : std::uint8_t {
  kAr,
  kCab,
  kCpio,
  kIso,
  kLha,
  kLz4,
  kRar,
  kTar,
  kUuencode,
  kWarc,
  kXar,
};
void open_archive(Archive kind, Bytes bytes, Container& container);

// seven_zip.cpp
void prepare_seven_zip();
void open_7z(Bytes bytes, Container& container);
void open_unix_compress(Bytes bytes, Container& container);
// Writes the one entry of a ZIP archive that is given in pieces.
[[nodiscard]] Obstacle extract_with_seven_zip(std::initializer_list<Bytes> zip, Bytes password,
                                              const Sink& sink);

// git_pack.cpp: a repository's objects, as they also lie in a bundle.
void open_git_pack(Bytes bytes, Container& container);

// sqlite.cpp: the values of a database, which are the members of an SQLite archive.
void open_sqlite(Bytes bytes, Container& container);

}  // namespace aid::formats
