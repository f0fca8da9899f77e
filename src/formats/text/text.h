#pragma once

#include "formats/container.h"

namespace aid::formats {

// With `is_a_file`, a run that fills all of the bytes is a file too.
void decode_base64_runs(Bytes bytes, bool is_a_file, Container& container);
void decode_hex_runs(Bytes bytes, Container& container);
void open_utf16(Bytes bytes, Container& container);

}  // namespace aid::formats
