// Files that travel as hexadecimal digits: in XML, in SQL dumps, in the strings of a PDF's pages.
#include <glib.h>

#include "base/units.h"
#include "formats/text/text.h"
#include "formats/unpack.h"

namespace aid::formats {
namespace {

constexpr std::size_t kShortestLine = 60;
// SHA-512 has as many digits. Lists of digests are not worth decoding.
constexpr std::size_t kLongestDigest = 128;

bool is_hex(char c) {
  return g_ascii_isxdigit(c);
}

std::size_t count_digits(Bytes text) {
  return std::ranges::find_if_not(text, is_hex) - text.begin();
}

// Lines of digits, up to the first short one.
Bytes run_at(Bytes text) {
  for (std::size_t end = 0;;) {
    const std::size_t digits = count_digits(slice(text, end));
    end += digits;
    const std::size_t next = std::min(text.size(), text.find_first_not_of(" \t\r\n", end));
    if (digits < kShortestLine || next == end) {
      return slice(text, 0, end);
    }
    end = next;
  }
}

void decode(Bytes run, const Sink& sink) {
  int high = -1;
  for (const char c : run) {
    if (const int digit = g_ascii_xdigit_value(c); digit >= 0) {
      const auto byte = static_cast<char>(high * 16 + digit);
      if (high >= 0 && !sink({&byte, 1})) {
        return;
      }
      high = high < 0 ? digit : -1;
    }
  }
}

bool starts_as_a_file(Bytes run) {
  std::string start;
  decode(run, [&](Bytes byte) { return start.append(byte).size() < 1024; });
  return looks_like_file(start);
}

// In a string of a PDF there may be white space between any two digits.
void decode_spaced_strings(Bytes bytes, Container& container) {
  constexpr Bytes kInAString = "0123456789abcdefABCDEF \t\r\n\f\0"sv;
  for (Bytes rest = bytes; !rest.empty() && !container.is_stopped();) {
    const std::size_t start = slice(rest, 0, kMiB).find('<');
    const std::size_t skipped = start == Bytes::npos ? kMiB : start + 1;
    container.count_touched(skipped);
    rest = slice(rest, skipped);
    const Bytes run = slice(rest, 0, rest.find_first_not_of(kInAString));
    if (run.size() >= kShortestLine && count_digits(run) < kShortestLine && starts_as_a_file(run)) {
      decode(run, container.sink());
      container.end_fragment();
    }
    rest = slice(rest, run.size());
  }
}

bool is_worth_decoding(Bytes run) {
  return count_digits(slice(run, 0, kLongestDigest + 1)) > kLongestDigest || starts_as_a_file(run);
}

}  // namespace

void decode_hex_runs(Bytes bytes, Container& container) {
  decode_spaced_strings(bytes, container);
  for (std::size_t start = 0; start + kShortestLine <= bytes.size() && !container.is_stopped();) {
    // From the far end, so that most bytes of other data are never looked at.
    std::size_t after_other = start + kShortestLine;
    while (after_other > start && is_hex(bytes[after_other - 1])) {
      --after_other;
    }
    const Bytes run = after_other > start ? Bytes() : run_at(slice(bytes, start));
    if (!run.empty() && is_worth_decoding(run)) {
      decode(run, container.sink());
      container.end_fragment();
    }
    container.count_touched(after_other - start + run.size());
    start = after_other + run.size();
  }
}

}  // namespace aid::formats
