#include "api/json_body.h"

#include "api/problems.h"
#include "base/text.h"
#include "base/units.h"
#include "http/whole_body.h"

namespace aid::api {
namespace {

constexpr std::size_t kLargestBody = 64 * kKiB;

Result<json::Object> object_in(std::optional<std::string_view> text, Body body) {
  if (!text) {
    return refuse("body_too_large", "A JSON body may have at most 64 KiB.");
  }
  if (text->empty() && body == Body::kOptional) {
    return json::Object();
  }
  auto object = json::parse_object(without_byte_order_mark(*text));
  if (!object) {
    return refuse("malformed_json", "The body must be one JSON object, in UTF-8.");
  }
  return std::move(*object);
}

}  // namespace

Result<> with_json_body(const Call& call, std::function<Result<>(const json::Value&)> answer,
                        Body body) {
  // The static analyzer takes a function that is moved into another one for a leak.
  const auto shared = std::make_shared<decltype(answer)>(std::move(answer));
  auto take = [call, shared, body](std::optional<std::string_view> text) {
    const auto object = object_in(text, body);
    if (const Result<> answered = object ? (*shared)(*object) : std::unexpected(object.error());
        !answered) {
      call.respond(problem_for(answered.error()));
    }
  };
  http::read_whole_body(call.exchange, kLargestBody, std::move(take));
  return {};
}

}  // namespace aid::api
