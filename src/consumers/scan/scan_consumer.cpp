#include "consumers/scan/scan_consumer.h"

#include <array>

#include "base/json.h"
#include "base/metrics.h"
#include "base/text.h"
#include "scan/examine.h"
#include "scan/verdict.h"
#include "tenants/file_policy.h"

namespace aid::scan {
namespace {

constexpr auto kBounds = std::to_array<double>(
    {0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600});
constexpr metrics::Histogram kUploadToVerdict{
    "aid_upload_to_verdict_seconds", "From an upload's commit to its verdict's, whatever that is.",
    kBounds};

}  // namespace

ScanConsumer::ScanConsumer(std::string kind, BlobStore& blobs, Inspector& inspector,
                           ScanEngine& engine, OnSignatures on_signatures)
    : kind_(std::move(kind)),
      blobs_(blobs),
      inspector_(inspector),
      engine_(engine),
      on_signatures_(std::move(on_signatures)) {
  if (kind_ == "scan") {
    kUploadToVerdict.declare();
  }
}

void ScanConsumer::note_end(Duration age) {
  if (kind_ == "scan") {
    kUploadToVerdict.observe(age);
  }
}

Result<> ScanConsumer::check() {
  AID_LET(signatures, engine_.check());
  AID_TRY(blobs_.check());
  AID_TRY(inspector_.check());
  if (on_signatures_) {
    on_signatures_(signatures);
  }
  return {};
}

Result<std::string> ScanConsumer::run(const jobs::Grant& grant) {
  const json::Object subject = json::parse_object(grant.subject).value_or(json::Object());
  const auto blob_id = BlobId::parse(json::string_at(subject, "blob_id"));
  if (!blob_id) {
    return fail(Fault::kNotFound, "version_missing");
  }
  AID_LET(blob, blobs_.open({.workspace = grant.workspace, .blob = *blob_id}));
  if (json::integer_at(subject, "size") != static_cast<std::int64_t>(blob->size())) {
    return fail(Fault::kConflict, "digest_mismatch", "the blob's size is not the upload's");
  }

  AID_LET(file, blob->file(grant.deadline));
  AID_LET(report, examine({.content = *blob, .file = *file}, inspector_, engine_,
                          {.claimant = grant.claimant()}));
  const auto types = tenants::FilePolicy::from_stored(subject);
  const Decision decision =
      apply({.admits = [&](std::string_view type) { return types.admits(type); }}, report);

  return json::serialize(json::Object{
      {"status", status_of(decision.verdict)},
      {"sha256", json::string_or_null(unless_empty(report.parts.front().sha256))},
      {"media_type", json::string_or_null(unless_empty(report.parts.front().media_type))},
      {"reason", json::string_or_null(decision.reason)},
      {"threat", json::string_or_null(decision.threat)},
      {"where", decision.verdict == Verdict::kClean
                    ? json::Value()
                    : json::Array(decision.where.begin(), decision.where.end())},
      {"by_setting", decision.is_by_setting},
      {"engine", engine_.name()},
      {"signatures", json::string_or_null(report.signatures)}});
}

}  // namespace aid::scan
