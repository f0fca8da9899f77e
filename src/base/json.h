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
// Empty for anything but an array.
[[nodiscard]] Array parse_array(std::string_view text);
[[nodiscard]] std::string serialize(const Value& value);

// Empty if the member is missing or of another type.
[[nodiscard]] std::string_view string_at(const Object& object, std::string_view name);
[[nodiscard]] std::optional<std::int64_t> integer_at(const Object& object, std::string_view name);
[[nodiscard]] bool flag_at(const Object& object, std::string_view name);
[[nodiscard]] const Object& object_at(const Object& object, std::string_view name);
[[nodiscard]] const Array& array_at(const Object& object, std::string_view name);

[[nodiscard]] Value string_or_null(const std::optional<std::string>& text);
[[nodiscard]] Value number_or_null(std::optional<std::uint64_t> number);

}  // namespace aid::json
