// How a parent reads what its confined child has answered. A hostile file may have taken the child
// over, so an answer is any bytes.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/unicode.h"
#include "contracts/media_type.h"
#include "extractor/answer.h"
#include "parsers/target.h"
#include "parsers/unpacking.h"
#include "scan/answer.h"
#include "scan/part_scanner.h"
#include "scan/verdict.h"
#include "scan/windows.h"

namespace aid::parsers {
namespace {

constexpr std::uint64_t kInspectedSize = 1000;

// A marker of one byte cannot be cut in two, however a part is divided.
constexpr char kMarker = '!';

class MarkerEngine final : public ScanEngine {
 public:
  [[nodiscard]] std::string_view name() const override { return "marker"; }
  // The largest parts do not fit behind filler, and so are shown in windows.
  [[nodiscard]] std::uint64_t largest_content() const override { return 2900; }
  [[nodiscard]] bool skips_some_types() const override { return true; }
  Result<std::string> check() override { return ""; }

  Result<ScanReport> scan(SizedStream& content, Deadline /*deadline*/) override {
    require(content.size() <= largest_content(), "an engine gets no more than it takes");
    bool is_marked = false;
    AID_TRY(read_to_end(content, [&](auto piece) { is_marked |= piece.contains(kMarker); }));
    return is_marked ? ScanReport{.verdict = Verdict::kMalicious, .threat = "Marker"}
                     : ScanReport{.verdict = Verdict::kClean};
  }
};

// The child also writes the parts' bytes, with the sizes of fragments among them. Here the answer
// itself stands for those.
void check_scanning(const scan::Inspection& inspection, std::string content) {
  content.resize(kInspectedSize);
  for (const scan::Extent extent : inspection.extents) {
    if (extent.offset + extent.size > content.size()) {
      return;
    }
  }
  const scan::Extent input = inspection.extents.front();
  require(pwrite(input.file->get(), content.data(), content.size(), 0) == std::ssize(content),
          "the file is written");
  scan::Report report{.parts = inspection.parts};
  scan::JoinedStream stream(input);
  MarkerEngine engine;
  capacity::Capacity capacity({}, UINT64_MAX);
  const capacity::Claimant claimant{.deadline = Deadline::after(std::chrono::hours(1))};
  require(scan::PartScanner(report, inspection.extents, engine, capacity, claimant)
              .run(stream)
              .has_value(),
          "every part can be scanned");
  for (std::size_t i = 0; i < report.parts.size(); ++i) {
    const scan::Extent extent = inspection.extents[i];
    require(report.parts[i].threat.has_value() ==
                content.substr(extent.offset, extent.size).contains(kMarker),
            "a threat is found in exactly the parts that hold it");
  }
  bool is_in_a_window = false;
  const auto search = [&](SizedStream& window) -> Result<bool> {
    AID_LET(answer, engine.scan(window, claimant.deadline));
    is_in_a_window |= answer.threat.has_value();
    return true;
  };
  require(scan::for_each_text_window(input, content.contains('<'), search) &&
              is_in_a_window == content.contains(kMarker),
          "normalising a text keeps a threat");
}

void check_reported_part(const scan::Part& part) {
  require(is_utf8(part.name) && part.name.size() <= formats::kLongestName &&
              std::ranges::none_of(part.name, [](unsigned char c) { return c < ' '; }),
          "a name is one short line of UTF-8");
  require(part.media_type.empty() || is_media_type(part.media_type), "a type is well formed");
}

bool check_inspection(std::string_view answer) {
  static const Descriptor kFile(memfd_create("inspected", 0));
  static const Descriptor kScratch(dup(kFile.get()));
  const scan::Extent input{.file = &kFile, .size = kInspectedSize};
  const auto inspection = scan::read_answer(answer, kSmallLimits, input, kScratch);
  if (!inspection) {
    return false;
  }
  const std::vector<scan::Part>& parts = inspection->parts;
  require(inspection->extents.size() == parts.size() && inspection->extents.at(0) == input &&
              !parts[0].media_type.empty(),
          "the file itself comes first, and has a type");
  require(parts.size() <= kSmallLimits.most_parts + 1, "there are not too many parts");
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const scan::Extent extent = inspection->extents[i];
    const std::uint64_t room = extent.file == &kFile ? input.size : kSmallLimits.most_bytes;
    require(extent.offset <= room && extent.size <= room - extent.offset,
            "a part lies inside one of the two files");
    require(parts[i].parent < std::max<std::size_t>(i, 1), "a part comes after its parent");
    check_reported_part(parts[i]);
  }
  const scan::Decision decision = scan::decide({.parts = parts});
  require(decision.where.size() <= kSmallLimits.most_depth, "no path is deeper than allowed");
  require((decision.verdict == Verdict::kClean) ==
              std::ranges::all_of(
                  parts, [](const auto& part) { return part.obstacle == scan::Obstacle::kNone; }),
          "an obstacle in any part keeps the file from being clean");
  check_scanning(*inspection, std::string(answer));
  return true;
}

bool check_extractor_answer(std::string_view answer) {
  const auto read = extractor::read_answer(answer);
  if (read) {
    const auto& [summary, text, preview] = *read;
    require(is_utf8(text) && !text.contains('\0') && text.size() <= extractor::kMostText,
            "text is fit to store");
    require(text.empty() || summary.obstacle == extractor::Obstacle::kNone,
            "there is no text beside an obstacle");
    require(preview.size() == summary.preview_size &&
                (preview.empty() || preview.starts_with("\xff\xd8\xff")),
            "a preview is whole, and starts as a JPEG");
  }
  return read.has_value();
}

bool check_answers(std::string_view answer) {
  const bool is_an_inspection = check_inspection(answer);
  return check_extractor_answer(answer) || is_an_inspection;
}

std::string record_of(formats::PartRecord record, const std::string& name,
                      const std::string& type) {
  record.name_size = static_cast<std::uint16_t>(name.size());
  record.type_size = static_cast<std::uint16_t>(type.size());
  return std::string(formats::bytes_at(&record, sizeof record)) + name + type;
}

}  // namespace

Target answers() {
  const std::string file = record_of({.size = kInspectedSize}, "", "application/zip");
  const std::string member =
      record_of({.offset = 7, .size = 90, .is_in_scratch = 1}, "résumé.eml", "message/rfc822");
  const std::string locked =
      record_of({.size = 9, .parent = 1, .obstacle = scan::Obstacle::kEncrypted}, "a\nb", "");
  const std::string fragments = record_of({.size = 900, .is_fragments = 1}, "!", "");
  return {.name = "answers",
          .check = check_answers,
          .examples = {file, file + member + locked, file + fragments,
                       extractor::write_answer({.summary = {.pages = 2},
                                                .text = "Grüße\r\n\fpage two",
                                                .preview = "\xff\xd8\xff\xe0"})},
          .words = {member, locked, std::string(1, '\0'), "\xff\xff\xff\xff", "\xc3", "\u0301",
                    "\uFB03", "\u2028", "/", "!", "<html"}};
}

}  // namespace aid::parsers
