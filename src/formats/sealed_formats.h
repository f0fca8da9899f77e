#pragma once

#include "formats/bytes.h"
#include "formats/protocol.h"

namespace aid::formats {

// kEncrypted or kUnsupported if the bytes are of a format that holds other files and that nothing
// here can open. Otherwise kNone.
[[nodiscard]] Obstacle seal_of(Bytes bytes);

}  // namespace aid::formats
