#pragma once

#include <optional>
#include <string_view>

#include "http/message.h"

namespace aid::http {

// The file `name` of web/PAGE/ or else of web/shared/, under a policy that lets it load and reach
// only its own origin. An empty name is the page itself.
[[nodiscard]] std::optional<Response> page_file(std::string_view page, std::string_view name);

}  // namespace aid::http
