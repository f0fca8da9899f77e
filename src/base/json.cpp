#include "base/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>

namespace aid::json {
namespace {

// NOLINTBEGIN(misc-no-recursion): the parser bounds the depth.
bool holds_fraction(const Value& value) {
  if (value.is_object()) {
    return std::ranges::any_of(value.get_object(),
                               [](const auto& member) { return holds_fraction(member.value()); });
  }
  return value.is_array() ? std::ranges::any_of(value.get_array(), holds_fraction)
                          : value.is_double();
}
// NOLINTEND(misc-no-recursion)

}  // namespace

std::optional<Object> parse_object(std::string_view text) {
  boost::system::error_code error;
  Value value = boost::json::parse(text, error);
  if (error || !value.is_object()) {
    return std::nullopt;
  }
  return std::move(value.get_object());
}

Array parse_array(std::string_view text) {
  boost::system::error_code error;
  Value value = boost::json::parse(text, error);
  return value.is_array() ? std::move(value.get_array()) : Array();
}

// Boost would write 19.99 as 1.999E1.
// NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth.
std::string serialize(const Value& value) {
  if (!holds_fraction(value)) {
    return boost::json::serialize(value);
  }
  if (value.is_double()) {
    return std::isfinite(value.get_double()) ? fmt::to_string(value.get_double()) : "null";
  }
  std::string text;
  if (value.is_array()) {
    for (const Value& item : value.get_array()) {
      text += (text.empty() ? "[" : ",") + json::serialize(item);
    }
    return text + ']';
  }
  for (const auto& member : value.get_object()) {
    text += (text.empty() ? "{" : ",") + json::serialize(member.key()) + ':' +
            json::serialize(member.value());
  }
  return text + '}';
}

std::string_view string_at(const Object& object, std::string_view name) {
  const Value* member = object.if_contains(name);
  return member != nullptr && member->is_string() ? std::string_view(member->get_string()) : "";
}

std::optional<std::int64_t> integer_at(const Object& object, std::string_view name) {
  const Value* member = object.if_contains(name);
  if (member != nullptr && member->is_uint64() && member->get_uint64() <= INT64_MAX) {
    return member->get_uint64();
  }
  return member != nullptr && member->is_int64() ? std::optional(member->get_int64())
                                                 : std::nullopt;
}

bool flag_at(const Object& object, std::string_view name) {
  const Value* member = object.if_contains(name);
  return member != nullptr && member->is_bool() && member->get_bool();
}

const Object& object_at(const Object& object, std::string_view name) {
  static const Object kEmpty;
  const Value* member = object.if_contains(name);
  return member != nullptr && member->is_object() ? member->get_object() : kEmpty;
}

const Array& array_at(const Object& object, std::string_view name) {
  static const Array kEmpty;
  const Value* member = object.if_contains(name);
  return member != nullptr && member->is_array() ? member->get_array() : kEmpty;
}

Value number_or_null(std::optional<std::uint64_t> number) {
  return number ? Value(*number) : Value();
}

Value string_or_null(const std::optional<std::string>& text) {
  return text ? Value(std::string_view(*text)) : Value();
}

}  // namespace aid::json
