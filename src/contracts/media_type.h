#pragma once

#include <algorithm>
#include <string_view>

#include "base/text.h"

namespace aid {

// Whether it has the form type/subtype of RFC 6838, in lower case.
[[nodiscard]] inline bool is_media_type(std::string_view text) {
  const auto is_name = [](std::string_view name) {
    constexpr std::size_t kLongest = 127;
    return !name.empty() && name.size() <= kLongest && is_alphanumeric(name[0]) &&
           std::ranges::all_of(name, [](char c) {
             return is_digit(c) || (c >= 'a' && c <= 'z') ||
                    std::string_view("!#$&^_.+-").contains(c);
           });
  };
  const auto [type, subtype] = cut(text, '/');
  return is_name(type) && is_name(subtype);
}

}  // namespace aid
