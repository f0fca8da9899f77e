#include "tenants/input.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"

namespace aid::json {

Input Input::operator[](std::string_view member) const {
  constexpr std::size_t kLongestShown = 60;
  return {value().is_object() ? value().get_object().if_contains(member) : nullptr, code_,
          fmt::format("{}{}{}", place_, place_.empty() ? "" : ".",
                      tidy_text(member.substr(0, character_start(member, kLongestShown))))};
}

const Value& Input::value() const {
  static const Value kNull;
  return value_ == nullptr ? kNull : *value_;
}

std::unexpected<Error> Input::refuse(std::string_view why) const {
  return fail(Fault::kInvalid, code_,
              fmt::format("{} {}{}.", place_.empty() ? "The body" : place_,
                          is_present() ? "" : "is missing: it ", why));
}

Result<> Input::only(const std::vector<std::string_view>& members) const {
  if (!value().is_object()) {
    return refuse(fmt::format("must be an object with {}", fmt::join(members, ", ")));
  }
  for (const auto& member : value().get_object()) {
    if (std::ranges::count(members, std::string_view(member.key())) == 0) {
      return (*this)[member.key()].refuse(fmt::format("is none of {}", fmt::join(members, ", ")));
    }
  }
  return {};
}

Result<std::vector<Input>> Input::list(std::size_t most) const {
  if (!value().is_array() || value().get_array().size() > most) {
    return refuse(fmt::format("must be a list of at most {}", most));
  }
  std::vector<Input> items;
  for (const Value& item : value().get_array()) {
    items.push_back({&item, code_, fmt::format("{}[{}]", place_, items.size())});
  }
  return items;
}

Result<std::vector<Input>> Input::one_or_more(std::size_t most) const {
  if (!value().is_array()) {
    return std::vector{*this};
  }
  return value().get_array().empty() ? refuse("must not be an empty list") : list(most);
}

Result<bool> Input::flag() const {
  if (!value().is_bool()) {
    return refuse("must be true or false");
  }
  return value().get_bool();
}

Result<std::string> Input::label(std::size_t most_characters) const {
  if (!value().is_string()) {
    return refuse("must be a string");
  }
  auto label = normalize_label(trim(value().get_string()), most_characters);
  return label ? std::move(label) : refuse(label.error().detail);
}

Result<std::string> Input::one_of(const std::vector<std::string_view>& choices) const {
  std::string chosen = to_lower(label(SIZE_MAX).value_or(""));
  if (std::ranges::count(choices, chosen) == 0) {
    return refuse(fmt::format("must be one of \"{}\"", fmt::join(choices, "\", \"")));
  }
  return chosen;
}

Result<std::uint64_t> Input::size() const {
  const auto size = parse_size(value().is_string() ? std::string(value().get_string())
                                                   : json::serialize(value()));
  if (!size || *size > kMiB * kMiB) {
    return refuse(R"(must be a number of bytes or a size like "25MiB", up to 1TiB)");
  }
  return *size;
}

Result<Duration> Input::duration(Duration least, Duration most) const {
  const std::string text =
      value().is_string() ? std::string(value().get_string()) : json::serialize(value());
  const auto span = parse_duration(!text.empty() && is_digit(text.back()) ? text + 's' : text);
  if (!span || *span < least || *span > most) {
    return refuse(
        fmt::format(R"(must be a number of seconds or a time like "1h30m", from {} to {})",
                    format_duration(least), format_duration(most)));
  }
  return *span;
}

}  // namespace aid::json
