#include "http/json_body.h"

#include "base/text.h"
#include "base/units.h"
#include "http/whole_body.h"

namespace aid::http {
namespace {

constexpr std::size_t kLargestJsonBody = 64 * kKiB;

Result<json::Object> object_in(std::optional<std::string_view> text, Body body) {
  if (!text) {
    return fail(Fault::kInvalid, "body_too_large", "A JSON body may have at most 64 KiB.");
  }
  if (text->empty() && body == Body::kOptional) {
    return json::Object();
  }
  auto object = json::parse_object(without_byte_order_mark(*text));
  if (!object) {
    return fail(Fault::kInvalid, "malformed_json", "The body must be one JSON object, in UTF-8.");
  }
  return std::move(*object);
}

}  // namespace

void with_json_body(const ExchangePtr& exchange, Body body,
                    std::function<Result<>(const json::Value&)> answer,
                    std::function<void(const Error&)> refuse) {
  // The static analyzer takes a function that is moved into another one for a leak.
  const auto calls = std::make_shared<std::pair<decltype(answer), decltype(refuse)>>(
      std::move(answer), std::move(refuse));
  read_whole_body(exchange, kLargestJsonBody, [calls, body](std::optional<std::string_view> text) {
    const auto object = object_in(text, body);
    if (const Result<> answered = object ? calls->first(*object) : std::unexpected(object.error());
        !answered) {
      calls->second(answered.error());
    }
  });
}

}  // namespace aid::http
