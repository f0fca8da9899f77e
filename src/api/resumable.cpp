#include "documents/resumable.h"

#include <fmt/core.h>

#include "api/parameters.h"
#include "api/problems.h"
#include "api/routes.h"
#include "api/tus.h"
#include "api/upload_terms.h"
#include "documents/file_name.h"
#include "documents/password.h"

namespace aid::api {
namespace {

using documents::Resumable;

documents::ResumableRef resumable_named(const Call& call, Uuid id) {
  return {.workspace = call.workspace,
          .id = {id},
          .ticket = call.pass ? std::optional(call.pass->token_sha256) : std::nullopt};
}

// Fails with the final refusal of an upload that will never be a version.
Result<Resumable> unless_refused(const Result<Resumable>& upload) {
  AID_TRY(upload);
  if (const std::string outcome = upload->outcome.value_or("created"); outcome != "created") {
    return documents::refusal_for(outcome);
  }
  return upload;
}

// Whatever would refuse the upload at its end refuses it now.
Result<Resumable> require_prospects(const Call& call, const Result<Resumable>& found) {
  AID_LET(upload, unless_refused(found));
  if (upload.outcome) {
    return upload;
  }
  if (call.pass && call.pass->version) {
    return documents::refusal_for("ticket_used");
  }
  if (const SizeLimit limit = size_limit_of(call); upload.size > limit.bytes) {
    if (limit.refusal.error().fault == Fault::kInvalid) {
      AID_TRY(documents::abandon_resumable(call.service.database, upload.ref, "upload_too_large"));
    }
    return limit.refusal;
  }
  return upload;
}

Result<Resumable> requested_resumable(const Call& call) {
  AID_TRY(tus::require_version(call.request()));
  return documents::read_resumable(call.service.database,
                                   resumable_named(call, call.id.value_or(Uuid())));
}

void respond_with_state(const Call& call, const Resumable& upload) {
  const std::string& method = call.request().method;
  http::Response response{.status = method == "HEAD" ? 200 : 204,
                          .headers = {{"Upload-Offset", std::to_string(upload.received)},
                                      {"Upload-Length", std::to_string(upload.size)}}};
  if (method == "POST") {
    const std::string_view path = call.request().path;
    response.status = 201;
    response.headers.emplace_back(
        "Location",
        fmt::format("{}{}/{}", public_url(call), path.substr(0, path.find_last_not_of('/') + 1),
                    upload.ref.id.text()));
  }
  if (upload.version) {
    response.headers.emplace_back("Aid-Version-Id", upload.version->text());
    response.headers.emplace_back("Aid-Document-Id",
                                  upload.terms.parent.value_or(DocumentId()).text());
    response.headers.emplace_back("AID-Correlation-Id", upload.terms.correlation_id);
  } else {
    response.headers.emplace_back("Upload-Expires", http::date_of(upload.expires_at));
  }
  call.respond(std::move(response));
}

Result<> commit_whole(const Call& call, const Resumable& upload, documents::IncomingBlob whole) {
  // Ids of this moment, so that lists show the document where it was finished.
  documents::Upload terms = upload.terms;
  terms.new_document = DocumentId::generate();
  terms.version = VersionId::generate();
  terms.key = call.key;
  if (const auto sealed = std::exchange(terms.sealed_password, std::nullopt)) {
    const std::string& key = call.service.options.password_key;
    if (const auto password =
            documents::unseal_password(key, {upload.ref.id.uuid}, sealed->bytes)) {
      terms.sealed_password = Digest{documents::seal_password(key, terms.version, *password)};
    }
  }
  auto finished = documents::finish_resumable(call.service.database, upload.ref, std::move(terms),
                                              std::move(whole));
  call.service.outbox_hints.wake();
  return finished;
}

void answer_ending(const Call& call, const documents::ResumableRef& ref, const Result<>& ended) {
  const auto upload = ended ? unless_refused(documents::read_resumable(call.service.database, ref))
                            : std::unexpected(ended.error());
  if (upload) {
    respond_with_state(call, *upload);
  } else if (upload.error().code == "backlog_full") {
    // A client gives up on any 4xx, and this upload has only to wait.
    call.respond(
        http::problem(503, "backlog_full",
                      "The upload has all its bytes, and waits for room in the workspace's "
                      "max_backlog. Ask for it again.")
            .with("Retry-After", "5"));
  } else {
    call.respond(problem_for(upload.error()));
  }
}

// No answer shows the last byte without a version, since a client takes that for success.
void answer_or_finish(const Call& call, const Resumable& upload) {
  if (upload.outcome || upload.received < upload.size) {
    respond_with_state(call, upload);
    return;
  }
  call.service.finisher.run(
      upload.ref.id,
      [call, upload](const std::stop_token& stop) -> Result<> {
        AID_LET(whole,
                documents::join_pieces(call.service.database, call.service.blobs, upload, stop));
        return whole ? commit_whole(call, upload, std::move(*whole)) : Result<>();
      },
      [call, ref = upload.ref](const Result<>& ended) { answer_ending(call, ref, ended); });
}

std::unexpected<Error> past_the_end(const Resumable& upload) {
  return refuse("upload_too_large",
                fmt::format("The body goes past the Upload-Length of {} bytes.", upload.size));
}

// One request's bytes of an upload. Whatever waits for its next step keeps it alive.
class PieceFlow : public std::enable_shared_from_this<PieceFlow>, Pinned {
 public:
  PieceFlow(Call call, Resumable upload, documents::PieceWriter writer,
            std::optional<tus::Checksum> checksum)
      : call_(std::move(call)),
        upload_(std::move(upload)),
        writer_(std::move(writer)),
        checksum_(std::move(checksum)) {}

  // What is left in the writer came before the connection broke. A checksum is of all or nothing.
  ~PieceFlow() {
    if (!checksum_) {
      std::ignore = writer_.keep();
    }
  }

  void read_next() {
    call_.exchange->read_body([self = shared_from_this()](http::BodyPiece piece) {
      if (const Result<> step = self->consume(piece); !step) {
        self->writer_.discard();
        self->call_.respond(problem_for(self->cause_of(step.error())));
      }
    });
  }

 private:
  Result<> consume(http::BodyPiece piece) {
    if (piece.bytes.size() > upload_.size - writer_.end()) {
      return past_the_end(upload_);
    }
    AID_TRY(writer_.append(piece.bytes));
    if (checksum_) {
      checksum_->of_body.update(piece.bytes);
    }
    if (piece.is_last) {
      return conclude();
    }
    if (!checksum_ && writer_.is_worth_keeping()) {
      AID_TRY(writer_.keep());
    }
    read_next();
    return {};
  }

  Result<> conclude() {
    if (checksum_ && checksum_->of_body.finish() != checksum_->expected) {
      return refuse("checksum_mismatch",
                    "The body does not match Upload-Checksum. None of it was kept.");
    }
    if (auto whole = writer_.take_whole()) {
      answer_ending(call_, upload_.ref, commit_whole(call_, upload_, std::move(*whole)));
      return {};
    }
    AID_TRY(writer_.keep());
    upload_.received = writer_.end();
    answer_or_finish(call_, upload_);
    return {};
  }

  // An upload may have moved on to its end.
  [[nodiscard]] Error cause_of(const Error& error) const {
    if (error.code != "offset_mismatch") {
      return error;
    }
    const auto upload =
        unless_refused(documents::read_resumable(call_.service.database, upload_.ref));
    return upload ? error : upload.error();
  }

  Call call_;
  Resumable upload_;
  documents::PieceWriter writer_;
  std::optional<tus::Checksum> checksum_;
};

Result<> receive_bytes(const Call& call, const Resumable& upload,
                       std::optional<tus::Checksum> checksum) {
  AID_LET(writer, documents::PieceWriter::take(call.service.database, call.service.blobs, upload));
  std::make_shared<PieceFlow>(call, upload, std::move(writer), std::move(checksum))->read_next();
  return {};
}

std::unexpected<Error> wrong_media_type() {
  return refuse("unsupported_media_type",
                "Send an upload's bytes as application/offset+octet-stream.");
}

Result<documents::Upload> terms_of_resumable(const Call& call, Uuid id) {
  AID_LET(metadata, tus::metadata_of(call.request()));
  const http::Request options{.parameters = std::move(metadata)};
  AID_LET(terms, requested_upload(call, options, id));
  const auto sent_name =
      options.parameter("filename").or_else([&] { return options.parameter("name"); });
  if (!sent_name) {
    return refuse("invalid_name", "Give the file's name as filename in Upload-Metadata.");
  }
  AID_LET(name, documents::normalize_file_name(*sent_name));
  terms.name = std::move(name);
  if (call.pass) {
    terms.parent = call.pass->document;
  } else if (const auto document = options.parameter("document_id")) {
    terms.parent = DocumentId::parse(*document).value_or(DocumentId());
  }
  return terms;
}

}  // namespace

Result<> describe_resumable(const Call& call) {
  call.respond(tus::description(size_limit_of(call).bytes));
  return {};
}

Result<> list_resumables(const Call& call) {
  AID_LET(limit, requested_limit(call.request()));
  AID_LET(cursor, requested_id(call.request(), "cursor"));
  AID_LET(items, documents::items_of(call.service.database.call(
                     "list_resumables", {call.workspace, cursor, limit + 1})));
  call.respond(http::page_response(std::move(items), limit, "upload_id"));
  return {};
}

Result<> post_resumable(const Call& call) {
  const http::Request& request = call.request();
  AID_TRY(tus::require_version(request));
  if (request.header("upload-concat")) {
    return refuse("partial_upload", "Uploads cannot be concatenated. Turn parallel uploads off.");
  }
  AID_LET(size, tus::number_in(request, "Upload-Length"));
  if (const SizeLimit limit = size_limit_of(call); size > limit.bytes) {
    return limit.refusal;
  }
  const bool brings_bytes = request.has_body() && tus::carries_bytes(request);
  if (!brings_bytes && request.content_length.value_or(0) > 0) {
    return wrong_media_type();
  }
  if (request.content_length.value_or(0) > size) {
    return past_the_end({.size = size});
  }
  AID_TRY(require_own_bytes(request));
  AID_LET(checksum, tus::checksum_of(request));
  const documents::ResumableRef ref = resumable_named(call, Uuid::generate());
  AID_LET(terms, terms_of_resumable(call, ref.id.uuid));
  AID_LET(upload, unless_refused(documents::begin_resumable(call.service.database, ref, size, terms,
                                                            call.service.options.upload_expiry)));
  // A repeat's body starts at zero, which is of no use to an upload that has gone further.
  if (brings_bytes && !upload.outcome && upload.received == 0) {
    return receive_bytes(call, upload, std::move(checksum));
  }
  answer_or_finish(call, upload);
  return {};
}

Result<> head_resumable(const Call& call) {
  AID_LET(upload, require_prospects(call, requested_resumable(call)));
  answer_or_finish(call, upload);
  return {};
}

Result<> patch_resumable(const Call& call) {
  const http::Request& request = call.request();
  AID_LET(upload, require_prospects(call, requested_resumable(call)));
  if (!tus::carries_bytes(request)) {
    return wrong_media_type();
  }
  AID_TRY(require_own_bytes(request));
  AID_LET(offset, tus::number_in(request, "Upload-Offset"));
  AID_LET(checksum, tus::checksum_of(request));
  if (offset != upload.received) {
    return refuse("offset_mismatch",
                  fmt::format("The upload stands at byte {}. Go on from there.", upload.received));
  }
  if (request.content_length.value_or(0) > upload.size - offset) {
    return past_the_end(upload);
  }
  if (offset < upload.size) {
    return receive_bytes(call, upload, std::move(checksum));
  }
  answer_or_finish(call, upload);
  return {};
}

Result<> delete_resumable(const Call& call) {
  AID_LET(upload, unless_refused(requested_resumable(call)));
  AID_TRY(documents::abandon_resumable(call.service.database, upload.ref, "terminated"));
  call.service.outbox_hints.wake();
  // It may have been finished meanwhile.
  AID_LET(after, documents::read_resumable(call.service.database, upload.ref));
  if (after.version) {
    return refuse("upload_finished",
                  "This upload is a version now. To remove it, delete its document.");
  }
  return call.answer(Result<>());
}

}  // namespace aid::api
