// Recognises archives without the libraries that open them.
#include "base/text.h"
#include "formats/archives/archives.h"

namespace aid::formats {

bool is_7z(Bytes bytes) {
  return checksum_of(slice(bytes, 12, 20)) == number_at(bytes, 8, 4);
}

bool is_ar(Bytes bytes) {
  return has_at(bytes, 66, "`\n") && is_digit(bytes[56]);
}

bool is_ascii_cpio(Bytes bytes) {
  const bool is_octal = has_at(bytes, 5, "7");
  const std::size_t size = is_octal ? 76 : 110;
  return bytes.size() > size && (is_octal || bytes[5] == '1' || bytes[5] == '2') &&
         slice(bytes, 0, size)
                 .find_first_not_of(is_octal ? "01234567" : "0123456789abcdefABCDEF") ==
             Bytes::npos &&
         // The name follows, and ends as no row of digits does.
         slice(bytes, size, 4096).contains('\0') && slice(bytes, is_octal ? 59 : 94, 3) == "000";
}

bool is_binary_cpio(Bytes bytes) {
  constexpr std::uint64_t kHeaderSize = 26;
  const std::uint64_t name_size = number_at(bytes, 20, 2);
  return name_size > 1 && name_size <= 4096 &&
         slice(bytes, kHeaderSize, name_size).find('\0') == name_size - 1;
}

bool is_cab(Bytes bytes) {
  return has_at(bytes, 24, "\3\1");
}

bool is_lha(Bytes bytes) {
  return bytes.size() > 21 && has_at(bytes, 6, "-") && "hz"sv.contains(bytes[4]) &&
         number_at(bytes, 20, 1) <= 3;
}

bool is_rar(Bytes bytes) {
  if (has_at(bytes, 6, "\1\0"sv)) {
    return checksum_of(slice(bytes, 12, 1 + number_at(bytes, 12, 1))) == number_at(bytes, 8, 4);
  }
  return has_at(bytes, 6, "\0"sv) && has_at(bytes, 9, "s");
}

// Three fields that have only ever had one value each.
bool is_sqlite(Bytes bytes) {
  return has_at(bytes, 21, "@  ");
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

bool is_uuencoded(Bytes bytes) {
  const auto words = split(cut(slice(bytes, 0, 300), '\n').first, ' ');
  return words.size() >= 3 && words[0] == "begin" && parse_unsigned(words[1]).has_value();
}

}  // namespace aid::formats
