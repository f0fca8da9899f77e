#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "base/result.h"

// An upload's password waits for its scan in the database, sealed under AID_PASSWORD_KEY.
namespace aid::documents {

// In bytes of UTF-8.
inline constexpr std::size_t kLongestPassword = 512;

// Refuses a setting that is too short to be a key. An empty one is none.
[[nodiscard]] Result<std::string> password_key(std::string setting);

// The result opens only for this version, and does not show how long the password is.
[[nodiscard]] std::string seal_password(std::string_view key, VersionId version,
                                        std::string_view password);
// Empty if it was sealed under another key or for another version.
[[nodiscard]] std::optional<std::string> unseal_password(std::string_view key, VersionId version,
                                                         std::string_view sealed);

}  // namespace aid::documents
