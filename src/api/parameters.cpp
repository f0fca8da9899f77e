#include "api/parameters.h"

#include <fmt/format.h>

#include "api/problems.h"
#include "base/percent.h"
#include "base/text.h"
#include "base/unicode.h"
#include "documents/password.h"
#include "documents/selection.h"

namespace aid::api {

Result<> only_parameters(const http::Request& request, std::vector<std::string_view> known) {
  const std::string listed =
      known.empty() ? "none" : replace_all(fmt::to_string(fmt::join(known, ", ")), "...", "");
  // jQuery's cache buster.
  known.emplace_back("_");
  for (const auto& [name, value] : request.parameters) {
    if (name.ends_with("...") ||
        (std::erase(known, name) == 0 && std::ranges::count(known, name + "...") == 0)) {
      return refuse("invalid_parameter",
                    fmt::format("{} is unknown or repeated. This route's parameters: {}.",
                                percent_encode(name.substr(0, 40)), listed));
    }
  }
  return {};
}

Result<> refuse_empty_filters(const http::Request& request,
                              std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (std::ranges::count(request.parameters, http::Pairs::value_type(name, "")) > 0) {
      return refuse("invalid_parameter",
                    fmt::format("{} is empty: leave it out to list all.", name));
    }
  }
  return {};
}

std::vector<std::string> values_of(const http::Request& request, std::string_view name) {
  std::vector<std::string> values;
  for (const auto& [label, value] : request.parameters) {
    if (label == name && !value.empty()) {
      values.push_back(value);
    }
  }
  return values;
}

Result<std::vector<std::string>> requested_words(const http::Request& request,
                                                 std::string_view name,
                                                 std::span<const std::string_view> choices) {
  const auto unknown = refuse(
      "invalid_parameter",
      fmt::format("{} lists some of {}, with commas between.", name, fmt::join(choices, ", ")));
  std::vector<std::string> words;
  for (const std::string& list : values_of(request, name)) {
    const auto listed = split(list, ',');
    if (listed.empty()) {
      return unknown;
    }
    for (const std::string_view word : listed) {
      if (std::ranges::count(choices, trim(word)) == 0) {
        return unknown;
      }
      words.emplace_back(trim(word));
    }
  }
  return words;
}

Result<std::optional<bool>> requested_flag(const http::Request& request, std::string_view name) {
  const auto flag = request.parameter(name).transform(to_lower);
  if (flag && flag != "true" && flag != "false") {
    return refuse("invalid_parameter", fmt::format("{} is true or false.", name));
  }
  return flag ? std::optional(flag == "true") : std::nullopt;
}

Result<std::optional<std::string>> requested_time(const Call& call, std::string_view name) {
  auto given = call.request().parameter(name);
  if (!given) {
    return std::nullopt;
  }
  // People leave the plus sign of an offset as it is, and so it arrives as a space.
  if (const std::size_t space = given->find(' ', given->find(':'));
      space != std::string::npos && space + 1 < given->size() && is_digit((*given)[space + 1])) {
    (*given)[space] = '+';
  }
  const auto time = documents::resolve_time(call.service.database, *given);
  if (!time && time.error().fault == Fault::kInvalid) {
    return refuse("invalid_parameter", fmt::format("{} {}.", name, time.error().detail));
  }
  return time;
}

Result<bool> requests_inline(const http::Request& request) {
  const std::string disposition = request.parameter("disposition").value_or("attachment");
  if (disposition != "attachment" && disposition != "inline") {
    return refuse("invalid_parameter", "disposition is attachment or inline.");
  }
  return disposition == "inline";
}

Result<std::size_t> requested_limit(const http::Request& request, std::size_t largest) {
  const auto limit = parse_unsigned(request.parameter("limit").value_or("50"));
  if (!limit || *limit == 0 || *limit > largest) {
    return refuse("invalid_parameter", fmt::format("limit is a number from 1 to {}.", largest));
  }
  return *limit;
}

Result<std::optional<std::string>> requested_id(const http::Request& request,
                                                std::string_view name) {
  auto id = request.parameter(name);
  if (id && !Uuid::parse(*id)) {
    return refuse("invalid_parameter", name == "cursor"
                                           ? "cursor is the next_cursor of an earlier page."
                                           : fmt::format("{} is a UUID.", name));
  }
  return id;
}

Result<std::string> checked_reference(std::string_view given) {
  auto reference = normalize_label(trim(given), documents::kLongestReference);
  if (!reference) {
    return refuse("invalid_parameter", fmt::format("reference {}.", reference.error().detail));
  }
  return reference;
}

Result<std::optional<std::string>> requested_reference(const http::Request& request) {
  const auto given = request.parameter("reference");
  if (!given) {
    return std::nullopt;
  }
  return checked_reference(*given);
}

Result<std::string> requested_password(const http::Request& request) {
  std::string password = percent_decode(request.header("aid-password").value_or(""));
  if (password.size() > documents::kLongestPassword || !is_utf8(password) ||
      password.contains('\0')) {
    return refuse(
        "invalid_header",
        fmt::format(
            "Aid-Password is percent-encoded UTF-8, of at most {} bytes once it is decoded.",
            documents::kLongestPassword));
  }
  return password;
}

}  // namespace aid::api
