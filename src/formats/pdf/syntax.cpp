#include "formats/pdf/syntax.h"

#include <glib.h>

#include "base/text.h"
#include "formats/compression/streams.h"
#include "formats/pdf/pdf.h"
#include "formats/programs/programs.h"

namespace aid::formats {
namespace {

constexpr Bytes kSpaces = " \t\r\n\f\0"sv;
constexpr Bytes kDigits = "0123456789";

Bytes after(Bytes skipped, Bytes bytes) {
  return slice(bytes, bytes.find_first_not_of(skipped));
}

// Whether it starts as "12 0 R" does, with this keyword.
bool starts_with_numbers_and(Bytes keyword, Bytes bytes) {
  bytes = slice(bytes, 0, 64);
  for (int i = 0; i < 2; ++i) {
    bytes = after(kSpaces, bytes);
    if (bytes.empty() || !is_digit(bytes[0])) {
      return false;
    }
    bytes = after(kDigits, bytes);
  }
  return after(kSpaces, bytes).starts_with(keyword);
}

// The name after the slash that `bytes` start with, with its escapes undone.
std::string take_name(Bytes& bytes) {
  constexpr Bytes kDelimiters = " \t\r\n\f\0()<>[]{}/%"sv;
  constexpr std::size_t kLongest = 40;
  std::string name;
  for (bytes = slice(bytes, 1);
       !bytes.empty() && !kDelimiters.contains(bytes[0]) && name.size() < kLongest;) {
    const bool is_escape = bytes[0] == '#' && bytes.size() > 2;
    name += is_escape ? static_cast<char>(g_ascii_xdigit_value(bytes[1]) * 16 +
                                          g_ascii_xdigit_value(bytes[2]))
                      : bytes[0];
    bytes = slice(bytes, is_escape ? 3 : 1);
  }
  return name;
}

Bytes data_of_stream(Bytes bytes) {
  const Bytes rest = slice(bytes, "stream"sv.size());
  if (rest.starts_with("\r\n")) {
    return slice(rest, 2);
  }
  return rest.starts_with('\n') || rest.starts_with('\r') ? slice(rest, 1) : Bytes();
}

}  // namespace

bool starts_a_pdf(Bytes bytes) {
  const Bytes head = slice(bytes, 0, 2048);
  for (std::size_t at = 0; (at = head.find_first_of("\r\n", at + 1)) != Bytes::npos;) {
    if (starts_with_numbers_and("obj", slice(bytes, at))) {
      return true;
    }
  }
  return false;
}

bool is_pdf_behind_other_bytes(Bytes bytes) {
  const std::size_t header = slice(bytes, 0, kLatestPdfHeader + kPdfHeader.size()).find(kPdfHeader);
  return header != Bytes::npos && starts_a_pdf(slice(bytes, header)) && !is_program(bytes);
}

bool names_a_pdf_root(Bytes bytes) {
  return starts_with_numbers_and("R", slice(bytes, kPdfRoot.size()));
}

bool is_stray_pdf_stream(Bytes bytes) {
  return is_zlib(data_of_stream(bytes));
}

void open_stray_pdf_stream(Bytes bytes, Container& container) {
  const Bytes data = data_of_stream(bytes);
  if (!container.coverage().covers(data.begin())) {
    const Decoded stream = decode(Codec::kZlib, data, container.sink());
    container.end_fragment();
    container.cover(slice(data, 0, stream.whole ? stream.consumed : 1));
  }
}

Bytes pdf::first_document(Bytes bytes) {
  constexpr Bytes kEnd = "%%EOF";
  for (std::size_t from = 0, next = 0; (next = bytes.find(kPdfHeader, from + 1)) != Bytes::npos;
       from = next) {
    const Bytes before = slice(bytes, from, next - from);
    const std::size_t end = before.rfind(kEnd);
    if (end != Bytes::npos && !slice(before, end).contains("endobj") &&
        starts_a_pdf(slice(bytes, next))) {
      return slice(bytes, 0, next);
    }
  }
  return bytes;
}

pdf::EncryptionMarks pdf::find_encryption(Bytes bytes, const Coverage& streams) {
  EncryptionMarks marks;
  for (Bytes gap = streams.first_gap(bytes); !gap.empty();
       gap = streams.first_gap({gap.end(), bytes.end()})) {
    std::string previous;
    for (Bytes rest = gap; !(rest = slice(rest, rest.find('/'))).empty();) {
      const std::size_t offset = rest.begin() - bytes.begin();
      std::string name = take_name(rest);
      if (name == "Encrypt") {
        marks.is_asked_for = true;
      } else if (previous == "Filter" && (name == "Standard" || name == "Adobe.PubSec")) {
        marks.dictionaries.push_back(offset);
      }
      previous = std::move(name);
    }
  }
  return marks;
}

}  // namespace aid::formats
