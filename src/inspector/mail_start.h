#pragma once

#include "inspector/bytes.h"

// Recognises mail without the library that opens it.
namespace aid::inspector {

inline constexpr Bytes kMailboxSeparator = "From ";

[[nodiscard]] Bytes without_preamble(Bytes bytes);
[[nodiscard]] bool is_mail(Bytes bytes);

}  // namespace aid::inspector
