#pragma once

#include <string>

#include "formats/media_type.h"
#include "sandbox/channel.h"

namespace aid::formats {

// The answer to an order that holds a Request.
[[nodiscard]] std::string inspect(const TypeDetector& detector, const sandbox::Order& order);

}  // namespace aid::formats
