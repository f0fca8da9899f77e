#include <fmt/core.h>

#include "api/parameters.h"
#include "api/problems.h"
#include "api/routes.h"
#include "api/upload_body.h"
#include "api/versions.h"
#include "base/encoding.h"
#include "documents/password.h"
#include "http/header_values.h"
#include "tenants/quota.h"
#include "tenants/workspace.h"

namespace aid::api {
namespace {

using documents::Commit;

constexpr std::size_t kLongestIdempotencyKey = 255;

// The draft standard quotes the key and most clients do not. Both mean the same key.
Result<std::optional<std::string>> idempotency_key_of(const http::Request& request) {
  auto key = request.header("idempotency-key");
  if (key && key->size() >= 2 && key->starts_with('"') && key->ends_with('"')) {
    key = key->substr(1, key->size() - 2);
  }
  if (key && (key->empty() || key->size() > kLongestIdempotencyKey)) {
    return refuse("invalid_header",
                  fmt::format("Idempotency-Key has 1 to {} characters.", kLongestIdempotencyKey));
  }
  return key;
}

std::string correlation_id_of(const http::Request& request) {
  auto trace = http::trace_id_of(request.header("traceparent").value_or(""));
  return trace ? std::move(*trace) : to_hex(random_bytes(16));
}

Result<std::optional<Digest>> sealed_password_of(const Call& call, VersionId version) {
  AID_LET(password, requested_password(call.request()));
  if (password.empty()) {
    return std::nullopt;
  }
  AID_LET(workspace, tenants::read_workspace(call.service.database, call.workspace));
  AID_TRY(require_passwords_accepted(workspace));
  AID_TRY(require_password_key(call));
  return Digest{documents::seal_password(call.service.options.password_key, version, password)};
}

// With a ticket, the application has settled all that the browser might otherwise choose.
Result<documents::Upload> requested_upload(const Call& call) {
  const http::Request& request = call.request();
  documents::Upload upload{.correlation_id = correlation_id_of(request)};
  AID_LET(sealed_password, sealed_password_of(call, upload.version));
  upload.sealed_password = std::move(sealed_password);
  if (call.pass) {
    upload.reference = call.pass->reference;
    upload.ticket = call.pass->token_sha256;
    return upload;
  }
  const std::string priority = request.parameter("priority").value_or("normal");
  if (priority != "normal" && priority != "low") {
    return refuse("invalid_parameter", "priority is normal or low.");
  }
  AID_LET(key, idempotency_key_of(request));
  AID_LET(reference, requested_reference(request));
  upload.idempotency_key = std::move(key);
  upload.reference = std::move(reference);
  upload.is_bulk = priority == "low";
  return upload;
}

std::unexpected<Error> backlog_full() {
  return refuse("backlog_full",
                "This workspace has as many files waiting for a verdict as its max_backlog allows. "
                "Nothing was stored: try again later.");
}

std::unexpected<Error> over_storage_quota() {
  return refuse(
      "storage_quota_exceeded",
      "This file would take the workspace past its max_stored_bytes: see GET /v1/workspace.");
}

// The commit decides on quotas. This spares the client from sending a body in vain, unless that may
// be a repeat, which takes no room.
Result<SizeLimit> admit(const Call& call, bool may_be_a_repeat) {
  SizeLimit of_a_file = call.service.scan_limit.applied_to(limit_of_a_file(call.largest_upload));
  if (!call.has_quota || may_be_a_repeat) {
    return of_a_file;
  }
  AID_LET(found, tenants::read_quota(call.service.database, call.workspace));
  const tenants::Quota quota = found.value_or(tenants::Quota());
  if (quota.backlog_is_full) {
    return backlog_full();
  }
  return quota.room() < of_a_file.bytes
             ? SizeLimit{.bytes = quota.room(), .refusal = over_storage_quota()}
             : of_a_file;
}

// One upload, from its first byte to its answer. Whatever waits for its next step keeps it alive.
class UploadFlow : public std::enable_shared_from_this<UploadFlow> {
 public:
  UploadFlow(Call call, Duration wait, documents::Upload upload, std::unique_ptr<UploadBody> body,
             documents::IncomingBlob blob, std::optional<std::string> reference_before)
      : call_(std::move(call)),
        wait_(wait),
        upload_(std::move(upload)),
        body_(std::move(body)),
        blob_(std::make_unique<documents::IncomingBlob>(std::move(blob))),
        reference_before_(std::move(reference_before)) {}

  void read_next() {
    call_.exchange->read_body(
        [self = shared_from_this()](http::BodyPiece piece) { self->check(self->consume(piece)); });
  }

 private:
  Result<> consume(http::BodyPiece piece) {
    AID_TRY(body_->feed(piece, [this](std::string_view bytes) { return blob_->append(bytes); }));
    if (!piece.is_last) {
      read_next();
      return {};
    }
    AID_TRY(body_->verify(blob_->sha256()));
    AID_LET(blob, blob_->make_durable());
    upload_.blob = std::move(blob);
    upload_.name = body_->name();
    call_.service.commits.submit(upload_, [self = shared_from_this()](Result<Commit> commit) {
      if (commit && commit->outcome == Commit::Outcome::kCreated) {
        self->answer(std::move(commit->version),
                     {{"AID-Correlation-Id", self->upload_.correlation_id}});
      } else {
        self->call_.service.blocking.post([self, commit] { self->check(self->undo(commit)); });
      }
    });
    return {};
  }

  // For every commit that is not known to have created a version.
  Result<> undo(const Result<Commit>& commit) {
    if (!documents::leaves_blob_unused(commit)) {
      return fail(Fault::kOutcomeUnknown, "commit_unknown",
                  commit ? "an earlier try may still commit" : commit.error().detail);
    }
    blob_->retract();
    AID_TRY(commit);
    switch (commit->outcome) {
      case Commit::Outcome::kKeyReused:
        return refuse("idempotency_key_reused",
                      "This Idempotency-Key was used with another file, name or document.");
      case Commit::Outcome::kNoSuchDocument:
        return not_found();
      case Commit::Outcome::kTooLate:
        return fail(
            Fault::kUnavailable, "commit_too_late",
            "an upload's blob was deleted as an orphan before its commit: raise AID_ORPHAN_GRACE");
      case Commit::Outcome::kOverStorageQuota:
        return over_storage_quota();
      case Commit::Outcome::kBacklogFull:
        return backlog_full();
      case Commit::Outcome::kTicketUsed:
        return ticket_used();
      default:
        break;
    }
    AID_LET(earlier, documents::read_version(call_.service.database, commit->version.ref));
    if (!earlier) {
      return refuse(
          "deleted",
          "It was uploaded before under this Idempotency-Key, and has been deleted since.");
    }
    answer(std::move(*earlier), {{"Idempotent-Replayed", "true"}});
    return {};
  }

  void answer(documents::Version version, http::Pairs headers) {
    headers.emplace_back("Location", "/v1/versions/" + version.ref.version.text());
    version.reference = version.reference ? version.reference : reference_before_;
    respond_with_version(call_, std::move(version), wait_, 201, headers);
  }

  void check(const Result<>& step) {
    if (!step) {
      blob_.reset();
      call_.respond(problem_for(step.error()));
    }
  }

  Call call_;
  Duration wait_;
  documents::Upload upload_;
  std::unique_ptr<UploadBody> body_;
  std::unique_ptr<documents::IncomingBlob> blob_;
  // Of the document that gets a further version.
  std::optional<std::string> reference_before_;
};

}  // namespace

Result<> post_upload(const Call& call) {
  Service& service = call.service;
  AID_LET(wait, requested_wait(call.request()));
  AID_LET(upload, requested_upload(call));
  std::optional<std::string> reference_before;
  if (call.id) {
    // The commit checks again. This spares the client from sending the body in vain.
    AID_LET(parent, documents::read_document(service.database, call.workspace, call.document(), 1));
    if (!parent) {
      return not_found();
    }
    upload.parent = call.document();
    reference_before = parent->versions.back().reference;
  }
  AID_LET(limit, admit(call, upload.idempotency_key.has_value()));
  AID_LET(body, UploadBody::begin(call.request(), std::move(limit)));
  AID_LET(blob, documents::IncomingBlob::begin(service.blobs, call.workspace));
  std::make_shared<UploadFlow>(call, wait, std::move(upload), std::move(body), std::move(blob),
                               std::move(reference_before))
      ->read_next();
  return {};
}

}  // namespace aid::api
