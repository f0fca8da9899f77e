#pragma once

namespace aid::cli {

// Returns the exit status: 0, 2 for a kInvalid or kDenied fault, 3 for found_something(), and 1 for
// any other fault.
[[nodiscard]] int run_command_line(int count, const char* const* words);

}  // namespace aid::cli
