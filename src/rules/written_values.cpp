#include "rules/written_values.h"

#include <re2/re2.h>

#include <array>

#include "base/text.h"
#include "documents/words.h"
#include "metadata/values.h"

namespace aid::rules {
namespace {

// How each begins in English, German, French, Spanish, Italian and Dutch, without accents.
constexpr auto kMonths = std::to_array<std::string_view>(
    {"jan ene gen", "feb fev", "mar maa mrt", "apr avr abr", "may mai mag mei", "jun juin giu",
     "jul juil lug", "aug aou ago", "sep set", "oct okt ott", "nov", "dec dez dic"});

std::uint64_t month_named(std::string_view word) {
  const auto* month = std::ranges::find_if(kMonths, [&](std::string_view starts) {
    return std::ranges::any_of(split(starts, ' '), [&](auto one) { return word.starts_with(one); });
  });
  return month == kMonths.end() ? 0 : month - kMonths.begin() + 1;
}

// Zero if the number has none, and empty if that cannot be told.
std::optional<char> decimal_mark_of(std::string_view digits, std::string_view format) {
  if (!format.empty()) {
    return format[format.size() - 2];
  }
  const std::size_t last = digits.find_last_of(".,");
  if (last == std::string_view::npos || std::ranges::count(digits, digits[last]) > 1) {
    return '\0';
  }
  const bool could_be_thousands = digits.size() - last == 4 && last <= 3 && digits[0] != '0';
  return could_be_thousands ? std::nullopt : std::optional(digits[last]);
}

}  // namespace

std::optional<json::Value> read_written_number(std::string_view text, std::string_view format) {
  // Nothing may stand around the digits but a currency, and a minus or an accountant's brackets.
  static const std::string kCurrency =
      R"((?:\p{Sc}|[A-Z]{1,2}\$|[A-Z]{3}|Rs\.?|Fr\.?|kr\.?|zł|Kč|%)?)";
  static const RE2 kAmount(R"((\(?)([-−–]?))" + kCurrency +
                           R"( ?([-−–]?)([.,]?\d(?:[\d.,'’ ]*\d)?))" + "(?:[.,][-–]|(-?)) ?" +
                           kCurrency + R"((\)?)[.,;]?)");
  std::array<std::string, 6> parts;
  auto& [opening, minus, inner_minus, written, trailing_minus, closing] = parts;
  if (!RE2::FullMatch({text.data(), text.size()}, kAmount, &opening, &minus, &inner_minus, &written,
                      &trailing_minus, &closing) ||
      opening.size() != closing.size()) {
    return std::nullopt;
  }
  const bool is_negative = !(opening + minus + inner_minus + trailing_minus).empty();
  const std::string digits = (is_digit(written[0]) ? "" : "0") + replace_all(written, "’", "'");
  const auto mark = decimal_mark_of(digits, format);
  if (!mark) {
    return std::nullopt;
  }
  const auto [whole, fraction] = cut(digits, *mark);
  std::string plain = is_negative ? "-" : "";
  std::size_t in_group = 0;
  bool is_grouped = false;
  for (const char c : whole) {
    if (is_digit(c)) {
      plain += c;
      ++in_group;
    } else if (!std::string_view(".,' ").contains(c) || in_group > 3 ||
               in_group < (is_grouped ? 2 : 1)) {
      return std::nullopt;
    } else {
      is_grouped = true;
      in_group = 0;
    }
  }
  if ((is_grouped && in_group != 3) || !std::ranges::all_of(fraction, is_digit)) {
    return std::nullopt;
  }
  return metadata::parse_number(fraction.empty() ? plain : plain + '.' + std::string(fraction));
}

std::optional<std::string> read_written_date(std::string_view text, std::string_view format) {
  std::vector<std::uint64_t> numbers;
  std::uint64_t month = 0;
  for (const Word& word : words_of(text)) {
    // "3rd" and "1er" are days.
    const std::string_view name = word.folded;
    if (const auto number = parse_unsigned(name.substr(0, name.find_first_not_of("0123456789")))) {
      numbers.push_back(*number);
    } else if (month_named(name) != 0) {
      month = month_named(name);
    }
  }
  if (numbers.size() != (month == 0 ? 3U : 2U)) {
    return std::nullopt;
  }
  if (numbers[0] >= 1000) {
    return metadata::format_date(numbers[0], month == 0 ? numbers[1] : month, numbers.back());
  }
  // Two digits are a year from 1969 to 2068, as POSIX has it.
  const std::uint64_t year =
      numbers.back() >= 100 ? numbers.back() : 1969 + (numbers.back() + 31) % 100;
  if (month != 0) {
    return metadata::format_date(year, month, numbers[0]);
  }
  auto day_first = metadata::format_date(year, numbers[1], numbers[0]);
  auto month_first = metadata::format_date(year, numbers[0], numbers[1]);
  // Those who write points put the day first.
  if (format == "dmy" || (format.empty() && (!month_first || std::ranges::count(text, '.') >= 2))) {
    return day_first;
  }
  return format == "mdy" || !day_first || day_first == month_first ? month_first : std::nullopt;
}

}  // namespace aid::rules
