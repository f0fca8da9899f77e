#pragma once

#include <functional>

#include "api/service.h"

namespace aid::api {

// Reads the request's body as a JSON object, whatever its Content-Type, and then calls `answer`
// on a thread that may block. A bad body, or a fault of `answer`, is answered here.
void read_json_body(const Call& call, std::function<Result<>(const json::Object&)> answer);

}  // namespace aid::api
