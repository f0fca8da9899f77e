#pragma once

#include "metadata/vocabulary.h"

namespace aid::metadata {

inline constexpr std::size_t kLongestTextValue = 1000;

// The value of a field.
struct FieldValue {
  // As the API gives it. Null for no value.
  json::Value shown;
  // For a choice or a person.
  std::optional<Term> term;
};

[[nodiscard]] Result<FieldValue> read_value(const json::Input& input, const Term& field,
                                            Vocabulary& vocabulary);

// Digits with an optional minus and point. Empty past 15 digits, which a double would round.
[[nodiscard]] std::optional<json::Value> parse_number(std::string_view text);
// As YYYY-MM-DD. Empty if there is no such day.
[[nodiscard]] std::optional<std::string> format_date(std::uint64_t year, std::uint64_t month,
                                                     std::uint64_t day);

// Changes, as the command apply_change takes them.
[[nodiscard]] json::Object change_of(std::string_view action, const std::optional<Term>& term);
[[nodiscard]] json::Object field_change(const Term& field, const FieldValue& value);

}  // namespace aid::metadata
