#include "formats/pdf/syntax.h"

#include <glib.h>

#include <set>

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

// The first of two numbers, where the keyword follows them.
std::optional<std::uint64_t> object_number_in(Bytes bytes, Bytes keyword) {
  const Bytes start = after(kSpaces, slice(bytes, 0, 64));
  return starts_with_numbers_and(keyword, start)
             ? parse_unsigned(slice(start, 0, start.find_first_not_of(kDigits)))
             : std::nullopt;
}

// Of the object that is still open at the end of `before`, if it is written plainly.
std::optional<std::uint64_t> number_of_object(Bytes before) {
  constexpr std::size_t kLongestDictionary = 4096;
  before = slice(before, before.size() - std::min(before.size(), kLongestDictionary));
  const std::size_t keyword = before.rfind("obj");
  const std::size_t line = before.find_last_of("\r\n", keyword);
  return keyword == Bytes::npos ? std::nullopt : object_number_in(slice(before, line), "obj");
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

bool is_pdf_trailer(Bytes bytes) {
  const Bytes next = after(kSpaces, slice(bytes, kPdfTrailer.size(), 64));
  return next.starts_with("<<") || next.starts_with('%');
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

std::vector<std::size_t> pdf::find_encryption(Bytes bytes, const Coverage& streams) {
  std::vector<std::size_t> found;
  // What follows each /Encrypt. Anything but a plain reference could mean any dictionary.
  std::set<std::optional<std::uint64_t>> asked_for;
  for (Bytes gap = streams.first_gap(bytes); !gap.empty();
       gap = streams.first_gap({gap.end(), bytes.end()})) {
    std::string previous;
    for (Bytes rest = gap; !(rest = slice(rest, rest.find('/'))).empty();) {
      const std::size_t offset = rest.begin() - bytes.begin();
      std::string name = take_name(rest);
      if (name == "Encrypt") {
        asked_for.insert(object_number_in(rest, "R"));
      } else if (previous == "Filter" && (name == "Standard" || name == "Adobe.PubSec")) {
        found.push_back(offset);
      }
      previous = std::move(name);
    }
  }
  // Programs that decrypt or rewrite a file leave its old dictionary behind.
  std::erase_if(found, [&](std::size_t offset) {
    const auto number = number_of_object(slice(bytes, 0, offset));
    return asked_for.empty() ||
           (number && !asked_for.contains(number) && !asked_for.contains(std::nullopt));
  });
  return found;
}

}  // namespace aid::formats
