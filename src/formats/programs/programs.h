#pragma once

#include "formats/container.h"

namespace aid::formats {

[[nodiscard]] bool is_program(Bytes bytes);
// Stricter than is_program, and knows more kinds.
[[nodiscard]] bool has_program_header(Bytes bytes);
[[nodiscard]] bool is_windows_program(Bytes bytes);

// Makes a program inside other bytes a part. Engines look for one only in small files of some
// types, and most signatures for programs match only a file that starts as one.
void carve_windows_program(Bytes bytes, Container& container);

}  // namespace aid::formats
