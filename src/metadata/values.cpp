#include "metadata/values.h"

#include <fmt/core.h>

#include <charconv>
#include <chrono>

#include "base/text.h"

namespace aid::metadata {
namespace {

Result<json::Value> read_date(const json::Input& input) {
  const std::string text = input.label(kLongestTextValue).value_or("");
  const auto part = [&](std::size_t from, std::size_t size) {
    return parse_unsigned(text.substr(std::min(from, text.size()), size)).value_or(0);
  };
  if (format_date(part(0, 4), part(5, 2), part(8, 2)) != text) {
    return input.refuse(R"(must be a date like "2026-03-31")");
  }
  return json::Value(text);
}

Result<json::Value> read_plain(const json::Input& input, std::string_view kind) {
  const json::Value& value = input.value();
  if (kind == "date") {
    return read_date(input);
  }
  if (kind == "text") {
    AID_LET(text, input.label(kLongestTextValue));
    return json::Value(text);
  }
  const std::string written =
      value.is_double() ? fmt::format("{:.15g}", value.get_double()) : json::serialize(value);
  auto number = parse_number(value.is_string() ? trim(value.get_string()) : written);
  if (!number) {
    return input.refuse("must be a number like -1234.5, of at most 15 digits");
  }
  return std::move(*number);
}

json::Value id_or_null(const std::optional<Term>& term) {
  return term ? json::Value(term->id.text()) : json::Value();
}

}  // namespace

std::optional<json::Value> parse_number(std::string_view text) {
  constexpr std::ptrdiff_t kMostDigits = 15;
  constexpr double kBound = 1e15;
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const std::string_view digits = cut(text, 'e').first;
  const std::size_t first = std::min(digits.find_first_not_of("-0."), digits.size());
  if (error != std::errc() || end != text.end() || !(std::abs(number) < kBound) ||
      std::ranges::count_if(digits.substr(first), is_digit) > kMostDigits) {
    return std::nullopt;
  }
  const auto whole = static_cast<std::int64_t>(number);
  return static_cast<double>(whole) == number ? json::Value(whole) : json::Value(number);
}

std::optional<std::string> format_date(std::uint64_t year, std::uint64_t month, std::uint64_t day) {
  if (year < 1000 || year > 9999 || month > 12 || day > 31 ||
      !(std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day))
           .ok()) {
    return std::nullopt;
  }
  return fmt::format("{}-{:02}-{:02}", year, month, day);
}

Result<FieldValue> read_value(const json::Input& input, const Term& field, Vocabulary& vocabulary) {
  // A form sends an empty string for a field that was left blank.
  if (input.is_null() || (input.value().is_string() && trim(input.value().get_string()).empty())) {
    return FieldValue();
  }
  if (field.value_kind != "choice" && field.value_kind != "person") {
    AID_LET(plain, read_plain(input, field.value_kind));
    return FieldValue{.shown = std::move(plain)};
  }
  AID_LET(term,
          vocabulary.resolve(input, field.value_kind,
                             field.value_kind == "choice" ? std::optional(field) : std::nullopt));
  return FieldValue{.shown = json::Value(term.name), .term = term};
}

json::Object change_of(std::string_view action, const std::optional<Term>& term) {
  return {{"action", action},
          {"term_id", id_or_null(term)},
          {"value", term ? json::Value(term->name) : json::Value()}};
}

json::Object field_change(const Term& field, const FieldValue& value) {
  return {{"action", "set_field"},
          {"term_id", field.id.text()},
          {"field", field.name},
          {"value", value.shown},
          {"value_term_id", id_or_null(value.term)}};
}

}  // namespace aid::metadata
