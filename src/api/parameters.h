#pragma once

#include "api/service.h"

namespace aid::api {

// Refuses any other parameter, and one that is repeated: a caller whose filter or option was
// ignored would take the answer for what it asked. The router calls it for every route that takes a
// key.
[[nodiscard]] Result<> only_parameters(const http::Request& request,
                                       std::vector<std::string_view> known);

// Else an application's unset variable would list what belongs to all its users.
[[nodiscard]] Result<> refuse_empty_filters(const http::Request& request,
                                            std::initializer_list<std::string_view> names);

[[nodiscard]] Result<std::size_t> requested_limit(const http::Request& request,
                                                  std::size_t largest = 1000);
// Empty if there is no such parameter.
[[nodiscard]] Result<std::optional<std::string>> requested_id(const http::Request& request,
                                                              std::string_view name);
[[nodiscard]] Result<std::optional<std::string>> requested_reference(const http::Request& request);
// Empty if there is none.
[[nodiscard]] Result<std::string> requested_password(const http::Request& request);

// `items` has one more than `limit` if another page follows. The last item's member `key` is then
// the cursor.
void respond_with_page(const Call& call, json::Array items, std::size_t limit,
                       std::string_view key);

}  // namespace aid::api
