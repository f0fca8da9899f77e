#pragma once

#include "api/service.h"

namespace aid::api {

// Refuses any other parameter, and one that is repeated: ignoring a filter would pass off
// everything as a hit.
[[nodiscard]] Result<> only_parameters(const http::Request& request,
                                       std::vector<std::string_view> known);

[[nodiscard]] Result<std::size_t> requested_limit(const http::Request& request,
                                                  std::size_t largest = 1000);
// Empty if there is no such parameter.
[[nodiscard]] Result<std::optional<std::string>> requested_id(const http::Request& request,
                                                              std::string_view name);
[[nodiscard]] Result<std::optional<std::string>> requested_reference(const http::Request& request);

// `items` has one more than `limit` if another page follows. The last item's member `key` is then
// the cursor.
void respond_with_page(const Call& call, json::Array items, std::size_t limit,
                       std::string_view key);

}  // namespace aid::api
