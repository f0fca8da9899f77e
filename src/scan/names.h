#pragma once

#include <string_view>

#include "formats/finding.h"

namespace aid::scan {

// What a name says of a file, and whether its content keeps that promise. An empty `media_type` is
// not known, and contradicts no name.
[[nodiscard]] formats::Findings find_in_name(std::string_view name, std::string_view media_type);

}  // namespace aid::scan
