#include "scan/answer.h"

#include "base/text.h"
#include "base/unicode.h"
#include "contracts/media_type.h"

namespace aid::scan {
namespace {

using formats::PartRecord;

std::string name_from(std::string_view bytes) {
  std::string name = on_one_line(tidy_text(bytes));
  name.resize(character_start(name, formats::kLongestName));
  return name.empty() && !bytes.empty() ? "?" : name;
}

}  // namespace

Result<Inspection> read_answer(std::string_view answer, const formats::Request& request,
                               Extent input, const Descriptor& scratch) {
  const auto malformed = fail(Fault::kInternal, "inspection_crashed", "its answer is malformed");
  Inspection inspection;
  std::vector<std::uint64_t> depths;
  do {
    PartRecord record;
    if (answer.copy(reinterpret_cast<char*>(&record), sizeof record) != sizeof record) {
      return malformed;
    }
    answer.remove_prefix(sizeof record);
    const bool is_first = depths.empty();
    const Extent space =
        record.is_in_scratch == 0 ? input : Extent{.file = &scratch, .size = request.most_bytes};
    const Extent extent = space.slice(record.offset, record.size);
    if (extent.size != record.size || answer.size() < record.name_size + record.type_size + 0U ||
        record.name_size > formats::kLongestName || record.type_size > formats::kLongestType ||
        record.obstacle > Obstacle::kTooManyMembers || record.opening > Opening::kDecryptedOffice ||
        (is_first ? extent != input || record.parent != 0 || record.is_fragments != 0
                  : record.parent >= depths.size() || depths.size() > request.most_parts ||
                        depths[record.parent] >= request.most_depth)) {
      return malformed;
    }
    depths.push_back(is_first ? 0 : depths[record.parent] + 1);
    const std::string_view type = answer.substr(record.name_size, record.type_size);
    const std::string_view unknown = type.empty() && !is_first ? "" : "application/octet-stream";
    inspection.extents.push_back(extent);
    inspection.parts.push_back(
        {.parent = record.parent,
         .name = is_first ? "" : name_from(answer.substr(0, record.name_size)),
         .size = record.size,
         .pixels = record.pixels,
         .media_type = std::string(is_media_type(type) ? type : unknown),
         .is_fragments = record.is_fragments != 0,
         .is_member = record.is_member != 0,
         .is_unlocked = record.is_unlocked != 0,
         .findings = record.findings,
         .obstacle = record.obstacle,
         .opening = record.opening});
    answer.remove_prefix(record.name_size + record.type_size);
  } while (!answer.empty());
  return inspection;
}

}  // namespace aid::scan
