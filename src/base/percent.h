#pragma once

#include <string>
#include <string_view>

namespace aid {

// Escapes all but RFC 3986's unreserved characters.
[[nodiscard]] std::string percent_encode(std::string_view bytes);
// The same, but slashes stay.
[[nodiscard]] std::string percent_encode_path(std::string_view path);
// A % that starts no escape stands for itself, as in browsers.
[[nodiscard]] std::string percent_decode(std::string_view text);
// The same, but a + is a space, as in a query and in the keys that S3 lists.
[[nodiscard]] std::string form_decode(std::string_view text);

}  // namespace aid
