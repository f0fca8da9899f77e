#pragma once

#include <sys/stat.h>

#include "base/result.h"

// What the parts of the directory store share.
namespace aid::adapters::directory {

inline constexpr std::string_view kPartialSuffix = ".partial";

// For errno.
[[nodiscard]] std::unexpected<Error> store_error(std::string_view action);

[[nodiscard]] std::string generation_of(const struct stat& status);

}  // namespace aid::adapters::directory
