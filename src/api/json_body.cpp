#include "api/json_body.h"

#include "api/problems.h"
#include "base/text.h"
#include "base/units.h"

namespace aid::api {
namespace {

constexpr std::size_t kLargestBody = 64 * kKiB;

struct JsonBody : std::enable_shared_from_this<JsonBody> {
  JsonBody(Call asked, std::function<Result<>(const json::Value&)> then, Body wanted)
      : call(std::move(asked)), answer(std::move(then)), body(wanted) {}

  void read_next() {
    call.exchange->read_body([self = shared_from_this()](http::BodyPiece piece) {
      if (const auto consumed = self->consume(piece); !consumed) {
        self->call.respond(problem_for(consumed.error()));
      }
    });
  }

  Result<> consume(http::BodyPiece piece) {
    if (text.append(piece.bytes).size() > kLargestBody) {
      return refuse("body_too_large", "A JSON body may have at most 64 KiB.");
    }
    if (!piece.is_last) {
      read_next();
      return {};
    }
    if (text.empty() && body == Body::kOptional) {
      return answer(json::Object());
    }
    const auto object = json::parse_object(without_byte_order_mark(text));
    if (!object) {
      return refuse("malformed_json", "The body must be one JSON object, in UTF-8.");
    }
    return answer(*object);
  }

  Call call;
  std::function<Result<>(const json::Value&)> answer;
  Body body;
  std::string text;
};

}  // namespace

Result<> with_json_body(const Call& call, std::function<Result<>(const json::Value&)> answer,
                        Body body) {
  std::make_shared<JsonBody>(call, std::move(answer), body)->read_next();
  return {};
}

}  // namespace aid::api
