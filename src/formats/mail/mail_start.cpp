// Recognises mail without the libraries that open it.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/units.h"
#include "formats/mail/mail.h"

namespace aid::formats {
namespace {

bool starts_with_header(Bytes bytes) {
  const Bytes name = slice(bytes, 0, slice(bytes, 0, 80).find(':'));
  return !name.empty() && name.size() < bytes.size() &&
         std::ranges::all_of(slice(name, 0, 80), [](char c) { return c > ' ' && c <= '~'; });
}

// In lower case, each behind a line break. Empty unless the bytes start with a header.
std::string headers_of(Bytes bytes) {
  if (bytes.starts_with(kMailboxSeparator)) {
    bytes = slice(bytes, slice(bytes, 0, kKiB).find('\n') + 1);
  }
  if (!starts_with_header(bytes)) {
    return {};
  }
  const Bytes head = slice(bytes, 0, 256 * kKiB);
  return '\n' + to_lower(slice(head, 0, std::min(head.find("\n\n"), head.find("\n\r\n"))));
}

}  // namespace

Bytes without_preamble(Bytes bytes) {
  bytes = without_byte_order_mark(bytes);
  return slice(bytes, slice(bytes, 0, kKiB).find_first_not_of("\r\n"));
}

bool is_mime(Bytes bytes) {
  bytes = without_preamble(bytes);
  const std::string headers = headers_of(bytes);
  return (bytes.starts_with(kMailboxSeparator) && !headers.empty()) ||
         headers.contains("\ncontent-type") || headers.contains("\ncontent-transfer-encoding");
}

std::optional<Bytes> mail_type_of(Bytes bytes) {
  constexpr auto kOfMail = std::to_array<Bytes>(
      {"\nfrom:", "\nto:", "\ncc:", "\nsubject:", "\nmessage-id:", "\nmime-version:", "\nreceived:",
       "\nreturn-path:", "\ndelivered-to:", "\nreply-to:", "\nsender:"});
  bytes = without_preamble(bytes);
  const std::string headers = headers_of(bytes);
  // A memo has such lines too, and no address.
  if (std::ranges::count_if(kOfMail, [&](Bytes name) { return headers.contains(name); }) < 2 ||
      !(headers.contains('@') || headers.contains("\nmime-version:"))) {
    return std::nullopt;
  }
  const Bytes later =
      slice(bytes, bytes.starts_with(kMailboxSeparator) ? bytes.find("\nFrom ") : bytes.size());
  return headers_of(slice(later, 1)).empty() ? "message/rfc822" : "application/mbox";
}

bool is_signed_data(Bytes bytes) {
  constexpr Bytes kSignedData = "\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02";
  const std::uint64_t length = number_at(bytes, 1, 1);
  return bytes.starts_with('\x30') &&
         has_at(bytes, 2 + (length > 0x80 ? length - 0x80 : 0), kSignedData);
}

}  // namespace aid::formats
