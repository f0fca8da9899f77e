#include "formats/sealed_formats.h"

#include <array>

namespace aid::formats {
namespace {

struct Mark {
  Bytes signature;
  std::size_t offset = 0;
};

constexpr auto kEncrypted = std::to_array<Mark>({
    {"Salted__"},  // openssl enc
    {"age-encryption.org/"},
    {"-----BEGIN AGE ENCRYPTED FILE-----"},
    {"-----BEGIN PGP MESSAGE-----"},
    {"$ANSIBLE_VAULT;"},
    {"AES\2\0"sv},  // AES Crypt
    {"LUKS\xba\xbe"},
    {"encrcdsa"},                                         // Apple disk image
    {"\x03\xd9\xa2\x9a"},                                 // KeePass
    {"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03", 2},  // CMS enveloped data, by length of length
    {"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03", 3},
    {"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03", 4},
    {"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03", 5},
    {"\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17", 2},  // The same, authenticated
    {"\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17", 3},
    {"\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17", 4},
    {"\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17", 5},
});

constexpr auto kUnsupported = std::to_array<Mark>({
    // Archives
    {"**ACE**", 7},
    {"ALZ\1"},
    {"EGGA\0\1"sv},
    {"ISc("},            // InstallShield
    {"ITSF\3\0\0\0"sv},  // CHM
    {"MSWIM\0\0\0"sv},
    {"StuffIt (c)"},
    {"rLau", 10},              // StuffIt
    {"\xdc\xa7\xc4\xfd", 20},  // ZOO
    {"7kSt\xa0\x31\x83\xd3"},  // ZPAQ
    {"!BDN"},                  // Outlook PST
    // Compressors
    {"\x89LZO\0\r\n"sv},
    {"LRZI\0"sv},
    {"RZIP\2"},
    {"BZ3v1"},
    {"bvx2"},  // LZFSE
    {"bvxn"},
    {"pbzx\0"sv},
    {"mozLz40\0"sv},
    {"\xff\6\0\0sNaPpY"sv},
    {"SZDD\x88\xf0"},
    {"KWAJ\x88\xf0"},
    // File systems and disks
    {"hsqs"},
    {"sqsh\0"sv},
    {"Compressed ROMFS", 16},
    {"\xe2\xe1\xf5\xe0", 1024},  // EROFS
    {"\x53\xef\1\0"sv, 1080},    // ext2 to ext4
    {"H+\0\4"sv, 1024},
    {"\0BEA01\1"sv, 32768},  // UDF
    {"NTFS    \0"sv, 3},
    {"EXFAT   \0"sv, 3},
    {"EFI PART\0"sv, 512},
    {"conectix\0"sv},
    {"vhdxfile"},
    {"KDMV"},
    {"QFI\xfb"},
    {"\x7f\x10\xda\xbe", 64},  // VirtualBox
});

constexpr Bytes kBinHex = "(This file must be converted with BinHex";

bool is_arj(Bytes bytes) {
  const std::uint64_t size = number_at(bytes, 2, 2);
  return bytes.starts_with("\x60\xea") && size > 0 &&
         checksum_of(slice(bytes, 4, size)) == number_at(bytes, 4 + size, 4);
}

bool is_fat(Bytes bytes) {
  return has_at(bytes, 510, "\x55\xaa") &&
         (has_at(bytes, 54, "FAT1") || has_at(bytes, 82, "FAT32"));
}

// Apple and Virtual PC disks.
bool has_disk_trailer(Bytes bytes) {
  const Bytes trailer = slice(bytes, bytes.size() - 512);
  return trailer.starts_with("koly\0\0\0\4"sv) || trailer.starts_with("conectix\0"sv);
}

// OpenPGP has no signature: a session key packet must be followed by another or by the data.
bool is_openpgp(Bytes bytes) {
  const auto is_one_of = [&](std::uint64_t offset, Bytes values) {
    return offset < bytes.size() && values.contains(bytes[offset]);
  };
  constexpr Bytes kFollowers = "\xd2\xd4\xc9\xc1\xc3\x84\x85\x8c";
  if (is_one_of(0, "\x8c\xc3")) {
    return is_one_of(2, "\4") && number_at(bytes, 3, 1) < 14 && is_one_of(4, "\1\3\4") &&
           is_one_of(2 + number_at(bytes, 1, 1), kFollowers);
  }
  const std::uint64_t first = number_at(bytes, 1, 1);
  const bool is_long = bytes.starts_with('\x85') || (bytes.starts_with('\xc1') && first >= 192);
  const std::uint64_t body = is_long ? 3 : 2;
  std::uint64_t size = is_long ? first * 256 + number_at(bytes, 2, 1) : first;
  size -= is_long && bytes.starts_with('\xc1') ? 192 * 255 : 0;
  return is_one_of(0, "\x84\x85\xc1") && is_one_of(body, "\3") &&
         is_one_of(body + 9, "\1\x10\x12") && size >= 64 && size < 1100 &&
         is_one_of(body + size, kFollowers);
}

}  // namespace

Obstacle seal_of(Bytes bytes) {
  const auto is_borne = [&](const Mark& mark) {
    return has_at(bytes, mark.offset, mark.signature);
  };
  const Bytes head = slice(bytes, 0, 2048);
  if (const Bytes text = slice(head, head.find_first_not_of("\xef\xbb\xbf \t\r\n"));
      text.starts_with("-----")) {
    bytes = text;
  }
  if (std::ranges::any_of(kEncrypted, is_borne) || is_openpgp(bytes)) {
    return Obstacle::kEncrypted;
  }
  // Some of the signatures are words that a text can start with.
  const bool is_text =
      !head.contains('\0') && std::ranges::none_of(head, [](char c) { return c > 0 && c < '\t'; });
  if ((!is_text && std::ranges::any_of(kUnsupported, is_borne)) || bytes.starts_with(kBinHex) ||
      is_arj(bytes) || is_fat(bytes) || has_disk_trailer(bytes)) {
    return Obstacle::kUnsupported;
  }
  return Obstacle::kNone;
}

}  // namespace aid::formats
