#include "http/header_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/encoding.h"
#include "base/percent.h"
#include "base/text.h"

namespace aid::http {
namespace {

// Browsers leave a backslash as it is, while other clients escape quotes with it. So it is an
// escape only before a quote that does not end the value.
std::string take_quoted(std::string_view& text) {
  std::string value;
  text.remove_prefix(1);
  while (!text.empty() && text.front() != '"') {
    if (text.starts_with("\\\"") && text.substr(2).contains('"')) {
      text.remove_prefix(1);
    }
    value += text.front();
    text.remove_prefix(1);
  }
  return value;
}

std::string from_latin1(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80U) {
      text += static_cast<char>(0xC0U | (byte >> 6U));
    }
    text += static_cast<char>(byte >= 0x80U ? byte & 0xBFU : byte);
  }
  return text;
}

// A number too large to hold is still past the end of any file.
std::optional<std::uint64_t> parse_position(std::string_view text) {
  if (text.empty() || !std::ranges::all_of(text, is_digit)) {
    return std::nullopt;
  }
  return parse_unsigned(text).value_or(std::numeric_limits<std::uint64_t>::max());
}

bool is_lower_hex(std::string_view text, std::size_t size) {
  return text.size() == size &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_zero(std::string_view text) {
  return text.find_first_not_of('0') == std::string_view::npos;
}

}  // namespace

Parameterized parse_parameterized(std::string_view value) {
  auto [kind, rest] = cut(value, ';');
  Parameterized parsed{.kind = to_lower(trim(kind))};
  while (!rest.empty()) {
    const std::size_t separator = rest.find_first_of("=;");
    if (separator != std::string_view::npos && rest[separator] == '=') {
      std::string name = to_lower(trim(rest.substr(0, separator)));
      rest = trim(rest.substr(separator + 1));
      parsed.parameters.emplace_back(
          std::move(name),
          rest.starts_with('"') ? take_quoted(rest) : std::string(trim(cut(rest, ';').first)));
    }
    rest = cut(rest, ';').second;
  }
  return parsed;
}

std::optional<std::string> file_name_of(const Parameterized& disposition) {
  if (const auto extended = value_of(disposition.parameters, "filename*")) {
    const auto [charset, rest] = cut(*extended, '\'');
    const std::string bytes = percent_decode(cut(rest, '\'').second);
    return to_lower(charset) == "iso-8859-1" ? from_latin1(bytes) : bytes;
  }
  const auto plain = value_of(disposition.parameters, "filename");
  // .NET writes a name that is not ASCII as a mail header would.
  constexpr std::string_view kEncodedWord = "=?utf-8?b?";
  if (plain && to_lower(*plain).starts_with(kEncodedWord) && plain->ends_with("?=")) {
    return from_base64(cut(std::string_view(*plain).substr(kEncodedWord.size()), '?').first)
        .value_or(*plain);
  }
  // Browsers and curl escape a quote like this, but not a percent sign: no other escape is one.
  return plain ? std::optional(replace_all(*plain, "%22", "\"")) : std::nullopt;
}

bool leaves_bytes_as_they_are(std::string_view transfer_encoding) {
  const std::string coding = to_lower(transfer_encoding);
  return coding == "binary" || coding == "8bit" || coding == "7bit";
}

std::string disposition_named(std::string_view kind, std::string_view name) {
  std::string fallback;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~' && c != '"' && c != '\\' && c != '%') {
      fallback += c;
    } else if ((byte & 0xC0U) != 0x80U) {  // One for a character, not for each of its bytes.
      fallback += '_';
    }
  }
  return fmt::format("{}; filename=\"{}\"; filename*=UTF-8''{}", kind, fallback,
                     percent_encode(name));
}

ByteRange select_range(std::string_view header, std::uint64_t total) {
  const ByteRange whole{.size = total};
  const ByteRange unsatisfiable{.kind = ByteRange::Kind::kUnsatisfiable};
  const auto [unit, range] = cut(header, '=');
  if (to_lower(trim(unit)) != "bytes" || !range.contains('-')) {
    return whole;
  }
  const auto [from, to] = cut(trim(range), '-');
  const auto first = parse_position(from);
  const auto last = parse_position(to);

  if (from.empty() && last) {
    const std::uint64_t size = std::min(*last, total);
    return size == 0
               ? unsatisfiable
               : ByteRange{.kind = ByteRange::Kind::kPart, .offset = total - size, .size = size};
  }
  if (!first || (!to.empty() && (!last || *last < *first))) {
    return whole;
  }
  if (*first >= total) {
    return unsatisfiable;
  }
  return {.kind = ByteRange::Kind::kPart,
          .offset = *first,
          .size = std::min(last.value_or(total), total - 1) - *first + 1};
}

std::optional<std::string> trace_id_of(std::string_view traceparent) {
  const auto fields = split(traceparent, '-');
  if (fields.size() < 4 || !is_lower_hex(fields[0], 2) || fields[0] == "ff" ||
      (fields[0] == "00" && fields.size() > 4) || !is_lower_hex(fields[1], 32) ||
      !is_lower_hex(fields[2], 16) || !is_lower_hex(fields[3], 2) || is_zero(fields[1]) ||
      is_zero(fields[2])) {
    return std::nullopt;
  }
  return std::string(fields[1]);
}

}  // namespace aid::http
