#pragma once

#include <functional>
#include <optional>
#include <string>

#include "formats/bytes.h"

// The schemes of MS-OFFCRYPTO. Each function takes a password in UTF-8, and its result is empty if
// the file needs another one.
namespace aid::formats {

// Excel encrypts a workbook whose structure is protected under this, and opens it with no prompt.
inline constexpr Bytes kBuiltInPassword = "VelvetSweatshop";
inline constexpr std::size_t kPackageSegment = 4096;

// Decrypts the nth segment of the stream EncryptedPackage, which starts after its size.
using PackageCipher = std::function<std::string(std::uint64_t, Bytes)>;

// For a .docx, .xlsx or .pptx file, from its stream EncryptionInfo.
[[nodiscard]] PackageCipher package_cipher(Bytes info, Bytes password);

// These two take the stream Workbook of an .xls file. For the first, its start will do.
[[nodiscard]] bool is_encrypted_workbook(Bytes records);
[[nodiscard]] std::optional<std::string> decrypt_workbook(Bytes records, Bytes password);

// The streams of a .doc file that are encrypted.
struct WordStreams {
  std::string document;
  std::string table;
  std::string data;
};
// These two take the stream WordDocument, or its start.
[[nodiscard]] bool is_encrypted_document(Bytes document);
// In lower case.
[[nodiscard]] std::string table_stream_of(Bytes document);
[[nodiscard]] std::optional<WordStreams> decrypt_document(WordStreams streams, Bytes password);

}  // namespace aid::formats
