#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"

// Numbers and dates as documents print them. Where a text can be read in two ways and `format`
// does not say which, there is no value.
namespace aid::rules {

// `format` is "1,234.5", "1.234,5" or empty.
[[nodiscard]] std::optional<json::Value> read_written_number(std::string_view text,
                                                             std::string_view format);
// `format` is "dmy", "mdy" or empty. Gives YYYY-MM-DD.
[[nodiscard]] std::optional<std::string> read_written_date(std::string_view text,
                                                           std::string_view format);

}  // namespace aid::rules
