#pragma once

#include "inspector/bytes.h"

namespace aid::inspector {

// Whether ClamAV, given these bytes as a file, would answer OK without searching them as they
// are. It ignores some types outright, and searches HTML only in a normalised form.
[[nodiscard]] bool is_blind_spot(Bytes bytes);

}  // namespace aid::inspector
