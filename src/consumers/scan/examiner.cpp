#include "consumers/scan/examiner.h"

#include <array>

#include "base/crypto.h"

namespace aid::scan {
namespace {

using inspector::Obstacle;

// The stream that the engine gets. It hashes what passes, and ends an abandoned attempt.
class WitnessedStream final : public SizedStream {
 public:
  WitnessedStream(SizedStream& content, const jobs::Grant& grant)
      : content_(content), grant_(grant) {}

  [[nodiscard]] std::uint64_t size() const override { return content_.size(); }

  Result<std::size_t> read(std::span<char> buffer) override {
    if (grant_.deadline.passed()) {
      return fail(Fault::kTimeout, "attempt_timeout");
    }
    if (grant_.abandoned.stop_requested()) {
      return fail(Fault::kConflict, "attempt_abandoned");
    }
    if (digest_ || buffer.empty()) {
      return 0;
    }
    AID_LET(size, content_.read(buffer));
    if (size == 0) {
      digest_ = hasher_.finish().hex();
    } else {
      hasher_.update({buffer.data(), size});
    }
    return size;
  }

  void rewind() override {
    content_.rewind();
    hasher_ = Hasher();
    digest_.reset();
  }

  // Empty unless the stream was read to its end.
  [[nodiscard]] const std::optional<std::string>& digest() const { return digest_; }

 private:
  SizedStream& content_;
  const jobs::Grant& grant_;
  Hasher hasher_;
  std::optional<std::string> digest_;
};

Result<Finding> show(ScanEngine& engine, SizedStream& content, const Inspection& inspection,
                     const jobs::Grant& grant) {
  WitnessedStream witnessed(content, grant);
  AID_LET(report, engine.scan(witnessed, grant.deadline));
  // ClamAV fails to open many PDFs that only restrict printing. It gets the decrypted copy too.
  if (report.stopped_at_pdf && inspection.has_decrypted_pdf) {
    report = {.verdict = Verdict::kClean, .signatures = report.signatures};
  }
  if (report.verdict == Verdict::kClean && !witnessed.digest()) {
    return fail(Fault::kInternal, "scan_incomplete", "the engine did not read to the end");
  }
  return Finding{.report = std::move(report), .sha256 = witnessed.digest()};
}

std::string name_of(Obstacle obstacle) {
  return std::string(inspector::kObstacleNames.at(static_cast<std::size_t>(obstacle)));
}

}  // namespace

Result<Finding> Examiner::examine(BlobReader& blob, const tenants::FilePolicy& policy,
                                  const jobs::Grant& grant) const {
  if (blob.size() == 0) {
    return Finding{.report = {.reason = "empty"}};
  }
  AID_LET(file, blob.file(grant.deadline));
  AID_LET(inspection,
          inspector_.inspect(*file, blob.size(), engine_.largest_content(), grant.deadline));
  // A bomb would keep the engine busy for as long as its own limits allow.
  const bool is_past_a_limit = inspection.obstacle >= Obstacle::kTooLarge;
  if (is_past_a_limit || !policy.admits(inspection.media_type)) {
    return Finding{
        .report = {.reason = is_past_a_limit ? name_of(inspection.obstacle) : "type_not_allowed"},
        .media_type = inspection.media_type};
  }

  AID_LET(finding, show(engine_, blob, inspection, grant));
  finding.media_type = inspection.media_type;
  AID_LET(report, scan_parts({.file = file, .size = blob.size()}, inspection,
                             std::move(finding.report), grant));
  finding.report = std::move(report);
  if (finding.report.verdict != Verdict::kMalicious && inspection.obstacle != Obstacle::kNone) {
    finding.report.verdict = Verdict::kUnscannable;
    finding.report.reason = name_of(inspection.obstacle);
  }
  if (finding.report.verdict == Verdict::kClean) {
    // The parts came from the file and not through the reader. This fails if it has changed.
    std::array<char, 1> beyond{};
    AID_TRY(blob.read(beyond));
    AID_TRY(engine_.confirm(grant.deadline));
  }
  return finding;
}

// It goes on past what is unscannable, because a threat says more.
Result<ScanReport> Examiner::scan_parts(Stretch input, const Inspection& inspection,
                                        ScanReport so_far, const jobs::Grant& grant) const {
  for (Showing& showing : plan_showings(inspection, input, engine_.largest_content())) {
    if (so_far.verdict == Verdict::kMalicious) {
      break;
    }
    ShowingStream content(std::move(showing));
    AID_LET(part, show(engine_, content, inspection, grant));
    if (part.report.verdict == Verdict::kMalicious ||
        (part.report.verdict == Verdict::kUnscannable && so_far.verdict == Verdict::kClean)) {
      so_far = std::move(part.report);
    }
  }
  return so_far;
}

}  // namespace aid::scan
