#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Helpers for protocol text. They treat only ASCII specially, whatever the locale.
namespace aid {

[[nodiscard]] constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
[[nodiscard]] constexpr bool is_alphanumeric(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Whether it can be part of a host's name.
[[nodiscard]] bool is_plain_name(std::string_view name);

[[nodiscard]] std::string_view trim(std::string_view text);
// Windows programs put one in front of UTF-8.
[[nodiscard]] std::string_view without_byte_order_mark(std::string_view text);
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string to_upper(std::string_view text);
[[nodiscard]] std::string replace_all(std::string text, std::string_view from, std::string_view to);

// Trimmed, with one space for each run of spaces, tabs and line or page breaks.
[[nodiscard]] std::string on_one_line(std::string_view text);

// What comes before and after the first separator. Without one, the second part is empty.
[[nodiscard]] std::pair<std::string_view, std::string_view> cut(std::string_view text,
                                                                char separator);
// Leaves out empty parts.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

[[nodiscard]] std::optional<std::string> unless_empty(std::string_view text);

// Decimal digits and nothing else.
[[nodiscard]] std::optional<std::uint64_t> parse_unsigned(std::string_view text);

}  // namespace aid
