#include "http/whole_body.h"

namespace aid::http {
namespace {

struct GatheredBody {
  ExchangePtr exchange;
  std::size_t largest = 0;
  TakeBody take;
  std::string bytes;
};

void gather(const std::shared_ptr<GatheredBody>& body) {
  body->exchange->read_body([body](BodyPiece piece) {
    if (body->bytes.append(piece.bytes).size() > body->largest) {
      body->take(std::nullopt);
    } else if (piece.is_last) {
      body->take(body->bytes);
    } else {
      gather(body);
    }
  });
}

}  // namespace

void read_whole_body(const ExchangePtr& exchange, std::size_t largest, TakeBody take) {
  gather(std::make_shared<GatheredBody>(
      GatheredBody{.exchange = exchange, .largest = largest, .take = std::move(take)}));
}

}  // namespace aid::http
