#pragma once

#include <functional>

#include "api/service.h"

namespace aid::api {

// An optional body that is left out reads as an empty object.
enum class Body : std::uint8_t { kRequired, kOptional };

// Reads the request's body as a JSON object, whatever its Content-Type, and then calls `answer`
// on a thread that may block. A bad body, or a fault of `answer`, is answered here.
[[nodiscard]] Result<> with_json_body(const Call& call,
                                      std::function<Result<>(const json::Value&)> answer,
                                      Body body = Body::kRequired);

}  // namespace aid::api
