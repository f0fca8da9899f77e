#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "http/message.h"

// What routers have in common.
namespace aid::http {

struct PathMatch {
  bool matches = false;
  // One for each {id} of the pattern. A malformed one is empty.
  std::vector<std::optional<Uuid>> ids;
};

// `segments` are the parts of a path between its slashes. In the pattern, {id} and {token} each
// stand for any one of them.
[[nodiscard]] PathMatch match_path(std::string_view pattern,
                                   std::span<const std::string_view> segments);

// What follows "Authorization: Bearer". Empty if the request has nothing of the kind.
[[nodiscard]] std::string bearer_token(const Request& request);

[[nodiscard]] Response unauthorized(std::string_view detail);

// For a request that no route takes. `methods` are those of the routes that match its path.
[[nodiscard]] Response no_route(std::span<const std::string_view> methods);

// `items` has one more than `limit` if another page follows. The last item's member `key` is then
// the cursor.
[[nodiscard]] Response page_response(json::Array items, std::size_t limit, std::string_view key);

}  // namespace aid::http
