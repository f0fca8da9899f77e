#include "formats/inspect.h"

#include <map>
#include <vector>

#include "base/deadline.h"
#include "formats/archives/zip_directory.h"
#include "formats/office/office.h"
#include "formats/part_tree.h"
#include "formats/pictures/pictures.h"
#include "formats/unpack.h"

namespace aid::formats {

namespace {

// A type takes milliseconds to find, and must not bring the process to its cap on time.
constexpr std::size_t kMostPiecesTyped = 1000;
constexpr Duration kLongestTyping = std::chrono::seconds(10);

// What is listed like a document, and is none, is an archive like any other.
bool is_member(const Part& part, const Part& parent, bool is_in_plain_zip) {
  // The content of a compressed file has no name of its own.
  return part.name.empty() ? !part.is_guess && parent.opening == Opening::kArchive &&
                                 !parent.bytes.starts_with(kCompoundFile)
                           : !part.is_internal || is_in_plain_zip;
}

// An encrypted .docx file has the type of the document that comes out of it.
std::map<std::uint32_t, Bytes> decrypted_packages(const std::deque<Part>& parts) {
  std::map<std::uint32_t, Bytes> packages;
  for (const Part& part : parts) {
    if (parts[part.parent].opening == Opening::kDecryptedOffice && part.name.empty() &&
        !part.is_guess && part.bytes.starts_with(zip::kEntrySignature)) {
      packages.try_emplace(part.parent, part.bytes);
    }
  }
  return packages;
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
  const auto packages = decrypted_packages(tree.parts());
  std::vector<bool> is_plain_zip;
  const Instant start = now();
  for (const Part& part : tree.parts()) {
    const bool is_a_member =
        !answer.empty() && is_member(part, tree.parts()[part.parent], is_plain_zip[part.parent]);
    const bool needs_type =
        answer.empty()
            ? !is_passed_on
            : !part.is_fragments && !part.bytes.empty() &&
                  (!tree.is_stopped() || request.finds_every_type) &&
                  since(start) < kLongestTyping &&
                  (is_a_member || (request.finds_every_type && ++typed <= kMostPiecesTyped));
    const auto package = packages.find(static_cast<std::uint32_t>(is_plain_zip.size()));
    const std::string type =
        needs_type ? detector.type_of(package == packages.end() ? part.bytes : package->second)
                         .substr(0, kLongestType)
                   : "";
    is_plain_zip.push_back((answer.empty() || is_a_member) && type == "application/zip" &&
                           package == packages.end());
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
