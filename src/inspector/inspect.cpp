#include "inspector/inspect.h"

#include <span>

#include "inspector/formats.h"

namespace aid::inspector {
namespace {

template <typename T>
void append_raw(std::string& answer, std::span<const T> values) {
  answer.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

}  // namespace

std::string inspect(const TypeDetector& detector, const sandbox::Order& order) {
  Request request;
  order.request.copy(reinterpret_cast<char*>(&request), sizeof request);
  Yield yield(request, order.descriptors[sandbox::kInput], order.descriptors[sandbox::kScratch]);
  while (const auto item = request.unpack ? yield.next() : std::nullopt) {
    look_into(*item, yield);
  }

  Summary summary = yield.summary();
  if (request.most_bytes > 0 || summary.obstacle == Obstacle::kNone) {
    detector.type_of(yield.input()).copy(summary.media_type.data(), summary.media_type.size() - 1);
  }
  std::string answer;
  append_raw<Summary>(answer, {&summary, 1});
  append_raw<Part>(answer, yield.parts());
  return answer;
}

}  // namespace aid::inspector
