#pragma once

#include "inspector/bytes.h"
#include "inspector/protocol.h"

namespace aid::inspector {

// kEncrypted or kUnsupported if the bytes are of a format that holds other files and that nothing
// here can open. Otherwise kNone.
[[nodiscard]] Obstacle seal_of(Bytes bytes);

}  // namespace aid::inspector
