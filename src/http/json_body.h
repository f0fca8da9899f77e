#pragma once

#include <cstdint>
#include <functional>

#include "http/server.h"

namespace aid::http {

// An optional body that is left out reads as an empty object.
enum class Body : std::uint8_t { kRequired, kOptional };

// Reads the request's body as a JSON object, whatever its Content-Type, and then calls `answer` on
// a thread that may block. `refuse` gets the fault of a bad body, which is kInvalid, or of
// `answer`.
void with_json_body(const ExchangePtr& exchange, Body body,
                    std::function<Result<>(const json::Value&)> answer,
                    std::function<void(const Error&)> refuse);

}  // namespace aid::http
