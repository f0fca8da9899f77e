#include "scan/examine.h"

#include <algorithm>
#include <array>

#include "scan/part_scanner.h"
#include "scan/verdict.h"
#include "scan/witnessed_stream.h"

namespace aid::scan {
namespace {

Result<> add_digests(Report& report, std::span<const Extent> extents,
                     const ExamineOptions& options) {
  std::vector<char> buffer(kReadSize);
  for (std::size_t i = 0; i < extents.size(); ++i) {
    if (Part& part = report.parts[i]; !part.is_fragments && part.sha256.empty()) {
      JoinedStream content(extents[i]);
      WitnessedStream witnessed(content, options, true);
      while (!witnessed.has_ended()) {
        AID_TRY(witnessed.read(buffer));
      }
      part.sha256 = witnessed.digest();
    }
  }
  return {};
}

}  // namespace

Result<Report> examine(Subject subject, Inspector& inspector, ScanEngine& engine,
                       const ExamineOptions& options) {
  const Extent file{.file = &subject.file, .size = subject.content.size()};
  if (file.size == 0) {
    return Report{.parts = {{.alerts = {{.reason = "empty"}}}}};
  }
  AID_LET(inspection, inspector.inspect(file, options.describes_parts, options.deadline));
  Report report{.parts = std::move(inspection.parts)};
  // A bomb would keep the engine busy for as long as its own limits allow.
  if (std::ranges::any_of(report.parts,
                          [](const Part& part) { return part.obstacle >= Obstacle::kTooLarge; })) {
    return report;
  }

  const Result<> scanned = PartScanner(report, inspection.extents, engine, options).run(subject.content);
  const Verdict verdict = decide(report).verdict;
  // No fault takes back a threat that was found before it.
  if (verdict != Verdict::kMalicious) {
    AID_TRY(scanned);
  }
  if (verdict == Verdict::kClean) {
    // The parts came from the file and not through the stream. This fails if it has changed.
    std::array<char, 1> beyond{};
    AID_TRY(subject.content.read(beyond));
    AID_TRY(engine.confirm(options.deadline));
  }
  if (options.describes_parts) {
    AID_TRY(add_digests(report, inspection.extents, options));
  }
  return report;
}

}  // namespace aid::scan
