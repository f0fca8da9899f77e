#pragma once

#include <string_view>

#include "scan/inspector.h"

namespace aid::scan {

// Reads what a confined child has answered. It has read hostile bytes, so nothing is believed:
// whatever it says, the parts form a tree within the request's limits, lie inside the two files,
// and have names and types that are fit to store.
[[nodiscard]] Result<Inspection> read_answer(std::string_view answer,
                                             const formats::Request& request, Extent input,
                                             const Descriptor& scratch);

}  // namespace aid::scan
