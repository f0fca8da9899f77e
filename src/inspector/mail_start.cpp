#include "inspector/mail_start.h"

#include <algorithm>

#include "base/text.h"
#include "base/units.h"

namespace aid::inspector {
namespace {

bool starts_with_header(Bytes bytes) {
  const Bytes name = slice(bytes, 0, slice(bytes, 0, 80).find(':'));
  return !name.empty() && name.size() < bytes.size() &&
         std::ranges::all_of(slice(name, 0, 80), [](char c) { return c > ' ' && c <= '~'; });
}

}  // namespace

Bytes without_preamble(Bytes bytes) {
  bytes = without_byte_order_mark(bytes);
  return slice(bytes, slice(bytes, 0, kKiB).find_first_not_of("\r\n"));
}

bool is_mail(Bytes bytes) {
  bytes = without_preamble(bytes);
  if (bytes.starts_with(kMailboxSeparator)) {
    return starts_with_header(slice(bytes, slice(bytes, 0, kKiB).find('\n') + 1));
  }
  if (!starts_with_header(bytes)) {
    return false;
  }
  const Bytes head = slice(bytes, 0, 256 * kKiB);
  const std::string headers =
      '\n' + to_lower(slice(head, 0, std::min(head.find("\n\n"), head.find("\n\r\n"))));
  return headers.contains("\ncontent-type") || headers.contains("\ncontent-transfer-encoding");
}

}  // namespace aid::inspector
