#pragma once

#include <string>

#include "scan/report.h"

namespace aid::scan {

// Tells the person who sent a file why it was not taken, and what to do. `cause` is the reason of
// an unscannable verdict, a kind of finding, or "extension".
[[nodiscard]] std::string message_about(const Report& report, std::size_t part,
                                        std::string_view cause);

}  // namespace aid::scan
