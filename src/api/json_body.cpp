#include "api/json_body.h"

#include "api/problems.h"

namespace aid::api {

Result<> with_json_body(const Call& call, std::function<Result<>(const json::Value&)> answer,
                        Body body) {
  http::with_json_body(call.exchange, body, std::move(answer),
                       [call](const Error& error) { call.respond(problem_for(error)); });
  return {};
}

}  // namespace aid::api
