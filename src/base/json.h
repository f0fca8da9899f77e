#pragma once

#include <boost/json/value.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace aid::json {

using Value = boost::json::value;
using Object = boost::json::object;
using Array = boost::json::array;

[[nodiscard]] std::optional<Object> parse_object(std::string_view text);
[[nodiscard]] std::string serialize(const Value& value);

// Empty if the member is missing or is not a string.
[[nodiscard]] std::string_view string_at(const Object& object, std::string_view name);
[[nodiscard]] std::optional<std::int64_t> integer_at(const Object& object, std::string_view name);

[[nodiscard]] Value string_or_null(const std::optional<std::string>& text);

}  // namespace aid::json
