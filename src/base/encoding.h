#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace aid {

[[nodiscard]] std::string to_hex(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_hex(std::string_view text);

[[nodiscard]] std::string to_base64(std::string_view bytes);
// Padding is optional.
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

// Escapes everything but letters, digits and "-._~".
[[nodiscard]] std::string percent_encode(std::string_view bytes);
// Leaves the slashes.
[[nodiscard]] std::string percent_encode_path(std::string_view path);
// A percent sign that starts no escape stands for itself, as it does in a browser.
[[nodiscard]] std::string percent_decode(std::string_view text);

}  // namespace aid
