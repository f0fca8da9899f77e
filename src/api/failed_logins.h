#pragma once

#include <string_view>

namespace aid::api {

// Counts a request that had no valid key, ticket or link. It logs at most one line a second, which
// says how many it stands for, so that a stranger cannot fill the log. Callable from any thread.
void note_failed_login(std::string_view reason);

}  // namespace aid::api
