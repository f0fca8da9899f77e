#include "http/routing.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/map.h"
#include "base/text.h"

namespace aid::http {

PathMatch match_path(std::string_view pattern, std::span<const std::string_view> segments) {
  PathMatch result{.matches = std::cmp_equal(std::ranges::count(pattern, '/'), segments.size())};
  for (std::size_t i = 0; result.matches && i < segments.size(); ++i) {
    const auto [expected, rest] = cut(pattern.substr(i == 0 ? 1 : 0), '/');
    pattern = rest;
    if (expected == "{id}") {
      result.ids.push_back(Uuid::parse(segments[i]));
    } else {
      result.matches = expected == segments[i] || expected == "{token}";
    }
  }
  return result;
}

std::string bearer_token(const Request& request) {
  const std::string header = request.header("authorization").value_or("");
  const auto [scheme, token] = cut(header, ' ');
  return std::string(to_lower(scheme) == "bearer" ? trim(token) : "");
}

Response unauthorized(std::string_view detail) {
  return problem(401, "unauthorized", detail).with("WWW-Authenticate", "Bearer");
}

Response no_route(std::span<const std::string_view> methods) {
  if (methods.empty()) {
    return problem(404, "no_such_route", "There is no such route.");
  }
  const auto with_head = [](std::string_view one) { return one == "GET" ? "GET, HEAD" : one; };
  const std::string allowed = fmt::to_string(fmt::join(map(methods, with_head), ", "));
  return problem(405, "method_not_allowed", fmt::format("This path takes {}.", allowed))
      .with("Allow", allowed);
}

Response page_response(json::Array items, std::size_t limit, std::string_view key) {
  json::Value cursor;
  if (items.size() > limit) {
    items.resize(limit);
    cursor = items.back().at(key);
  }
  return json_response(200, {{"items", items}, {"next_cursor", cursor}});
}

}  // namespace aid::http
