#include "formats/inspect.h"

#include "base/deadline.h"
#include "formats/office/office.h"
#include "formats/part_tree.h"
#include "formats/pictures/pictures.h"
#include "formats/unpack.h"

namespace aid::formats {

namespace {

// A type takes milliseconds to find, and must not bring the process to its cap on time.
constexpr std::size_t kMostPiecesTyped = 1000;
constexpr Duration kLongestTyping = std::chrono::seconds(10);

bool is_member(const Part& part, const Part& parent) {
  // The content of a compressed file has no name of its own.
  return part.name.empty() ? !part.is_guess && parent.opening == Opening::kArchive &&
                                 !parent.bytes.starts_with(kCompoundFile)
                           : !part.is_internal;
}

}  // namespace

std::string inspect(const TypeDetector& detector, const sandbox::Order& order) {
  Request request;
  order.request.copy(reinterpret_cast<char*>(&request), sizeof request);
  Scratch scratch(order.descriptors[sandbox::kInput], order.descriptors[sandbox::kScratch],
                  request.most_bytes);
  PartTree tree(request, scratch, order.secret);
  if (request.unpacks) {
    unpack_all(tree);
  }

  const bool is_passed_on =
      request.most_bytes == 0 && tree.parts().front().obstacle != Obstacle::kNone;
  std::string answer;
  std::size_t typed = 0;
  const Instant start = now();
  for (const Part& part : tree.parts()) {
    const bool is_a_member = !answer.empty() && is_member(part, tree.parts()[part.parent]);
    const bool needs_type =
        answer.empty()
            ? !is_passed_on
            : !part.is_fragments && !part.bytes.empty() &&
                  (!tree.is_stopped() || request.finds_every_type) &&
                  since(start) < kLongestTyping &&
                  (is_a_member || (request.finds_every_type && ++typed <= kMostPiecesTyped));
    const std::string type = needs_type ? detector.type_of(part.bytes).substr(0, kLongestType) : "";
    const PartRecord record{.offset = scratch.offset_of(part.bytes),
                            .size = part.bytes.size(),
                            .pixels = std::max(part.pixels, pixels_of(part.bytes)),
                            .parent = part.parent,
                            .name_size = static_cast<std::uint16_t>(part.name.size()),
                            .type_size = static_cast<std::uint16_t>(type.size()),
                            .is_in_scratch = static_cast<std::uint8_t>(scratch.holds(part.bytes)),
                            .is_fragments = static_cast<std::uint8_t>(part.is_fragments),
                            .is_member = static_cast<std::uint8_t>(is_a_member),
                            .is_unlocked = static_cast<std::uint8_t>(part.is_unlocked),
                            .obstacle = part.obstacle,
                            .opening = part.opening,
                            .findings = part.findings | part.of_listing};
    answer.append(bytes_at(&record, sizeof record)).append(part.name).append(type);
  }
  return answer;
}

}  // namespace aid::formats
