#pragma once

#include <functional>
#include <optional>
#include <string>

#include "formats/bytes.h"

// Excel encrypts a workbook whose structure is protected under a password that is built into it,
// and opens it with no prompt. The schemes are those of MS-OFFCRYPTO.
namespace aid::formats {

inline constexpr std::size_t kPackageSegment = 4096;

// Decrypts the nth segment of the stream EncryptedPackage, which starts after its size.
using PackageCipher = std::function<std::string(std::uint64_t, Bytes)>;

// For an .xlsx file, from its stream EncryptionInfo. Empty if it needs another password.
[[nodiscard]] PackageCipher default_package_cipher(Bytes info);

// These two take the stream Workbook of an .xls file. For the first, its start will do.
[[nodiscard]] bool is_encrypted_workbook(Bytes records);
// Empty if it needs another password.
[[nodiscard]] std::optional<std::string> decrypt_workbook(Bytes records);

}  // namespace aid::formats
