#include "consumers/scan/scan_consumer.h"

#include <optional>

#include "base/crypto.h"
#include "base/json.h"
#include "base/log.h"

namespace aid::scan {
namespace {

// The stream that the engine gets. It hashes what passes, and ends an abandoned attempt.
class WitnessedStream final : public ByteStream {
 public:
  WitnessedStream(ByteStream& blob, const jobs::Grant& grant) : blob_(blob), grant_(grant) {}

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
    AID_LET(size, blob_.read(buffer));
    if (size == 0) {
      digest_ = hasher_.finish().hex();
    } else {
      hasher_.update({buffer.data(), size});
    }
    return size;
  }

  // Empty unless the stream was read to its end.
  [[nodiscard]] const std::optional<std::string>& digest() const { return digest_; }

 private:
  ByteStream& blob_;
  const jobs::Grant& grant_;
  Hasher hasher_;
  std::optional<std::string> digest_;
};

std::string_view status_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::kClean:
      return "clean";
    case Verdict::kMalicious:
      return "malicious";
    case Verdict::kUnscannable:
      return "unscannable";
  }
  stop_on_bug("every verdict has a status");
}

}  // namespace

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

  WitnessedStream content(*blob, grant);
  AID_LET(report, engine_.scan(content, grant.deadline));
  if (report.verdict == Verdict::kClean && !content.digest()) {
    return fail(Fault::kInternal, "scan_incomplete", "the engine did not read to the end");
  }
  return json::serialize(json::Object{{"status", status_of(report.verdict)},
                                      {"sha256", json::string_or_null(content.digest())},
                                      {"reason", json::string_or_null(report.reason)},
                                      {"threat", json::string_or_null(report.threat)},
                                      {"engine", report.engine},
                                      {"signatures", json::string_or_null(report.signatures)}});
}

}  // namespace aid::scan
