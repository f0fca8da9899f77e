#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace aid::documents {

// Characters and not bytes, so that any name that Windows or macOS allows fits.
inline constexpr std::size_t kLongestFileName = 255;

// The name to store for what a client sent: without its folders, and in NFC.
[[nodiscard]] Result<std::string> normalize_file_name(std::string_view sent);

}  // namespace aid::documents
