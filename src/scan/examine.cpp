#include "scan/examine.h"

#include <array>

#include "formats/file_names.h"
#include "scan/part_scanner.h"
#include "scan/verdict.h"
#include "scan/witnessed_stream.h"

namespace aid::scan {
namespace {

Result<> add_digest(Part& part, SizedStream& content, const ExamineOptions& options) {
  if (part.is_fragments || !part.sha256.empty()) {
    return {};
  }
  WitnessedStream witnessed(content, options.claimant, true);
  witnessed.rewind();
  AID_TRY(read_to_end(witnessed, [](std::string_view /*piece*/) {}));
  part.sha256 = witnessed.digest();
  return {};
}

Result<> scan_all(Report& report, std::span<const Extent> extents, SizedStream& content,
                  ScanEngine& engine, capacity::Capacity& capacity,
                  const capacity::Claimant& claimant) {
  const Result<> scanned = PartScanner(report, extents, engine, capacity, claimant).run(content);
  const Verdict verdict = decide(report).verdict;
  // No fault takes back a threat that was found before it.
  if (verdict != Verdict::kMalicious) {
    AID_TRY(scanned);
  }
  if (verdict == Verdict::kClean) {
    // The parts came from the file and not through the stream. This fails if it has changed.
    std::array<char, 1> beyond{};
    AID_TRY(content.read(beyond));
    AID_TRY(engine.confirm(claimant.deadline));
  }
  return {};
}

}  // namespace

Result<Report> examine(const Subject& subject, Inspector& inspector, ScanEngine& engine,
                       const ExamineOptions& options) {
  const Extent file{.file = &subject.file, .size = subject.content.size()};
  if (file.size == 0) {
    return Report{.name = subject.name, .parts = {{.alerts = {{.reason = "empty"}}}}};
  }
  AID_LET(inspection, inspector.inspect({.file = file,
                                         .password = subject.password,
                                         .is_page = formats::is_name_of_a_page(subject.name),
                                         .finds_every_type = options.describes_parts,
                                         .claimant = options.claimant}));
  Report report{.name = subject.name,
                .parts = std::move(inspection.parts),
                .had_password = !subject.password.empty()};
  // A bomb would keep the engine busy for as long as its own limits allow.
  if (!report.is_past_a_limit()) {
    const std::span<const Extent> extents = inspection.extents;
    AID_TRY(scan_all(report, extents.first(std::min(extents.size(), inspection.shown_to_engine)),
                     subject.content, engine, inspector.capacity(), options.claimant));
  }
  // So that bytes which have rotted in the store are not taken for a file that cannot be scanned.
  if (decide(report).verdict == Verdict::kUnscannable) {
    AID_TRY(add_digest(report.parts.front(), subject.content, options));
  }
  for (std::size_t i = 0; options.describes_parts && i < report.parts.size(); ++i) {
    JoinedStream content(inspection.extents[i]);
    AID_TRY(add_digest(report.parts[i], content, options));
  }
  return report;
}

}  // namespace aid::scan
