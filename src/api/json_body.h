#pragma once

#include <functional>

#include "api/service.h"
#include "http/json_body.h"

namespace aid::api {

using http::Body;

// As http::with_json_body. A bad body, or a fault of `answer`, is answered here.
[[nodiscard]] Result<> with_json_body(const Call& call,
                                      std::function<Result<>(const json::Value&)> answer,
                                      Body body = Body::kRequired);

}  // namespace aid::api
