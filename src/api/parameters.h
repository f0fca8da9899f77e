#pragma once

#include "api/service.h"
#include "http/routing.h"

namespace aid::api {

// Refuses any other parameter, and one that is repeated: a caller whose filter or option was
// ignored would take the answer for what it asked. The router calls it for every route that takes a
// key. A known name that ends in "..." may be repeated.
[[nodiscard]] Result<> only_parameters(const http::Request& request,
                                       std::vector<std::string_view> known);

// Else an application's unset variable would list what belongs to all its users.
[[nodiscard]] Result<> refuse_empty_filters(const http::Request& request,
                                            std::initializer_list<std::string_view> names);

// Of a parameter that may be repeated, without the empty ones.
[[nodiscard]] std::vector<std::string> values_of(const http::Request& request,
                                                 std::string_view name);
// The same, where each may also be a list with commas between, of these words alone.
[[nodiscard]] Result<std::vector<std::string>> requested_words(
    const http::Request& request, std::string_view name, std::span<const std::string_view> choices);
[[nodiscard]] Result<std::optional<bool>> requested_flag(const http::Request& request,
                                                         std::string_view name);
// As resolve_time takes and gives it.
[[nodiscard]] Result<std::optional<std::string>> requested_time(const Call& call,
                                                                std::string_view name);
// Whether a browser is to show the content, where that is safe.
[[nodiscard]] Result<bool> requests_inline(const http::Request& request);

[[nodiscard]] Result<std::size_t> requested_limit(const http::Request& request,
                                                  std::size_t largest = 1000);
// Empty if there is no such parameter.
[[nodiscard]] Result<std::optional<std::string>> requested_id(const http::Request& request,
                                                              std::string_view name);
[[nodiscard]] Result<std::string> checked_reference(std::string_view given);
[[nodiscard]] Result<std::optional<std::string>> requested_reference(const http::Request& request);
// Empty if there is none.
[[nodiscard]] Result<std::string> requested_password(const http::Request& request);

}  // namespace aid::api
