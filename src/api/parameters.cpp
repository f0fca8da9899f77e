#include "api/parameters.h"

#include <fmt/format.h>

#include "api/problems.h"
#include "base/percent.h"
#include "base/text.h"
#include "base/unicode.h"
#include "documents/password.h"

namespace aid::api {

Result<> only_parameters(const http::Request& request, std::vector<std::string_view> known) {
  const std::string listed = known.empty() ? "none" : fmt::to_string(fmt::join(known, ", "));
  // jQuery's cache buster.
  known.emplace_back("_");
  for (const auto& [name, value] : request.parameters) {
    if (std::erase(known, name) == 0) {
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
    if (http::value_of(request.parameters, name) == "") {
      return refuse("invalid_parameter",
                    fmt::format("{} is empty: leave it out to list all.", name));
    }
  }
  return {};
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

Result<std::optional<std::string>> requested_reference(const http::Request& request) {
  const auto given = request.parameter("reference");
  if (!given) {
    return std::nullopt;
  }
  const auto reference = normalize_label(trim(*given), documents::kLongestReference);
  if (!reference) {
    return refuse("invalid_parameter", fmt::format("reference {}.", reference.error().detail));
  }
  return *reference;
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

void respond_with_page(const Call& call, json::Array items, std::size_t limit,
                       std::string_view key) {
  json::Value cursor;
  if (items.size() > limit) {
    items.resize(limit);
    cursor = items.back().at(key);
  }
  call.respond(http::json_response(200, {{"items", items}, {"next_cursor", cursor}}));
}

}  // namespace aid::api
