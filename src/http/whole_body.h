#pragma once

#include <optional>

#include "http/server.h"

namespace aid::http {

// Gets nothing for a body that is too large.
using TakeBody = std::function<void(std::optional<std::string_view>)>;

// Gathers a body of up to `largest` bytes in memory. `take` is called, or dropped, as with
// Exchange::read_body.
void read_whole_body(const ExchangePtr& exchange, std::size_t largest, TakeBody take);

}  // namespace aid::http
