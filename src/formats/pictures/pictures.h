#pragma once

#include "formats/bytes.h"

namespace aid::formats {

// How many pixels a decoder would make of a picture, by its header. Zero if it is none.
[[nodiscard]] std::uint64_t pixels_of(Bytes bytes);

}  // namespace aid::formats
