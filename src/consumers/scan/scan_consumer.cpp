#include "consumers/scan/scan_consumer.h"

#include <array>

#include "base/encoding.h"
#include "base/metrics.h"
#include "base/text.h"
#include "documents/password.h"
#include "scan/examine.h"
#include "tenants/scan_policy.h"

namespace aid::scan {
namespace {

constexpr auto kBounds = std::to_array<double>(
    {0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600});
constexpr metrics::Histogram kUploadToVerdict{
    "aid_upload_to_verdict_seconds", "From an upload's commit to its verdict's, whatever that is.",
    kBounds};
constexpr metrics::Counter kFindings{"aid_findings_total", "Scans that found a kind of finding."};

void count(const std::vector<Found>& findings) {
  for (std::size_t kind = 0; kind < formats::kFindingNames.size(); ++kind) {
    if (std::ranges::count(findings, static_cast<formats::Finding>(kind), &Found::kind) > 0) {
      kFindings.add(1, {{"kind", std::string(formats::kFindingNames.at(kind))}});
    }
  }
}

json::Array first_members(const Report& report) {
  constexpr std::size_t kMostKept = 100;
  json::Array members;
  for (std::size_t index = 1; index < report.parts.size() && members.size() < kMostKept; ++index) {
    if (const Part& part = report.parts[index]; part.is_member && !part.name.empty()) {
      const std::vector<std::string> path = path_to(report, index);
      members.push_back({{"where", json::Array(path.begin(), path.end())},
                         {"size", part.size},
                         {"media_type", json::string_or_null(unless_empty(part.media_type))}});
    }
  }
  return members;
}

}  // namespace

Result<json::Object> scan_for_job(const Subject& subject, const json::Object& policy,
                                  Inspector& inspector, ScanEngine& engine,
                                  const jobs::Grant& grant) {
  AID_LET(report, examine(subject, inspector, engine, {.claimant = grant.claimant()}));
  const auto findings = findings_of(
      report, json::integer_at(policy, "max_pixels").value_or(formats::kUsualMostPixels));
  count(findings);
  const auto stored_policy = tenants::FilePolicy::from_stored(policy);
  const Decision decision = apply(tenants::policy_of(stored_policy), report, findings);
  const bool is_notable = decision.verdict != Verdict::kClean || !findings.empty();

  return json::Object{
      {"status", status_of(decision.verdict)},
      {"sha256", json::string_or_null(unless_empty(report.parts.front().sha256))},
      {"media_type", json::string_or_null(unless_empty(report.parts.front().media_type))},
      {"reason", json::string_or_null(decision.reason)},
      {"threat", json::string_or_null(decision.threat)},
      {"where", decision.verdict == Verdict::kClean
                    ? json::Value()
                    : json::Array(decision.where.begin(), decision.where.end())},
      {"findings", findings_as_json(report, findings)},
      {"members", is_notable ? json::Value(first_members(report)) : json::Value()},
      {"message", json::string_or_null(decision.message)},
      {"was_unlocked", report.needed_password()},
      {"by_setting", decision.is_by_setting},
      {"engine", engine.name()},
      {"signatures", json::string_or_null(report.signatures)}};
}

ScanConsumer::ScanConsumer(std::string kind, BlobStore& blobs, Inspector& inspector,
                           ScanEngine& engine, std::string password_key, OnSignatures on_signatures)
    : kind_(std::move(kind)),
      blobs_(blobs),
      inspector_(inspector),
      engine_(engine),
      password_key_(std::move(password_key)),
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

Result<std::string> ScanConsumer::password_in(const json::Object& subject) const {
  const json::Object& stored = json::object_at(subject, "password");
  const auto version = VersionId::parse(json::string_at(stored, "version_id"));
  if (!version) {
    return "";
  }
  auto password = documents::unseal_password(
      password_key_, *version, from_hex(json::string_at(stored, "sealed")).value_or(""));
  if (!password) {
    return fail(Fault::kConflict, "password_key_mismatch",
                "this worker's AID_PASSWORD_KEY is not the one that the API had");
  }
  return std::move(*password);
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
  AID_LET(password, password_in(subject));
  AID_LET(result, scan_for_job({.content = *blob,
                                .file = *file,
                                .name = std::string(json::string_at(subject, "name")),
                                .password = password},
                               subject, inspector_, engine_, grant));
  return json::serialize(result);
}

}  // namespace aid::scan
