#include "client/resumable.h"

#include <fmt/core.h>

#include <thread>

#include "base/encoding.h"
#include "base/text.h"

namespace aid::client {
namespace {

constexpr std::string_view kResumablePath = "/v1/resumable";
constexpr long kChecksumMismatch = 460;
// For one piece. A lost reply or a flipped bit does not come that often.
constexpr int kMostTries = 5;

Result<Reply> send_tus(ApiClient& api, Request request) {
  request.headers["tus-resumable"] = "1.0.0";
  return api.send(request);
}

bool is_finished(const Reply& reply) {
  return reply.is_ok() && reply.headers.contains("aid-version-id");
}

std::string metadata_of(const Upload& upload) {
  std::string metadata = "filename " + to_base64(upload.name);
  if (!upload.reference.empty()) {
    metadata += ",reference " + to_base64(upload.reference);
  }
  if (upload.document) {
    metadata += ",document_id " + to_base64(upload.document->text());
  }
  return upload.is_low_priority ? metadata + ",priority " + to_base64("low") : metadata;
}

// Completes `creation`, and finds or makes the upload with it. Where each upload is to give a
// version of its own, a key that has given one makes way for the next.
Result<Reply> create_upload(ApiClient& api, const LocalFile& file, const Upload& upload,
                            Request& creation) {
  const std::string metadata = metadata_of(upload);
  const std::string password = upload.password.empty() ? "" : api.conceal(upload.password);
  const std::string key = upload.key.empty()
                              ? "upload-" + sha256(file.sha256.bytes + metadata + password).hex()
                              : upload.key;
  creation.path = kResumablePath;
  creation.headers["upload-length"] = std::to_string(file.size);
  creation.headers["upload-metadata"] = metadata;
  for (std::uint64_t number = 1;; ++number) {
    creation.headers["idempotency-key"] = fmt::format("{}-{}", key, number);
    AID_LET(reply, send_tus(api, creation));
    const bool has_given_a_version = is_finished(reply) || reply.problem() == "deleted";
    if (!has_given_a_version || !upload.key.empty()) {
      return reply;
    }
  }
}

// Each piece has the checksum from when the file was first read. So a file that changes meanwhile
// never becomes a version that is half old and half new.
Result<Reply> send_piece(ApiClient& api, const LocalFile& file, const Upload& upload,
                         const std::string& path, std::uint64_t offset) {
  const Digest& digest = file.pieces[offset / kPieceSize];
  return send_tus(api, {.method = "PATCH",
                        .path = path,
                        .headers = {{"content-type", "application/offset+octet-stream"},
                                    {"upload-offset", std::to_string(offset)},
                                    {"upload-checksum", "sha256 " + to_base64(digest.bytes)}},
                        .upload = &file.descriptor,
                        .upload_offset = offset,
                        .upload_size = std::min(kPieceSize, file.size - offset),
                        .progress = [&](std::uint64_t sent) { upload.progress(offset + sent); }});
}

// For an upload that nobody can finish. It would count against the quota until it expires.
std::unexpected<Error> give_up(ApiClient& api, const std::string& path, std::string_view code,
                               std::string why) {
  std::ignore = send_tus(api, {.method = "DELETE", .path = path});
  return fail(Fault::kConflict, code, std::move(why));
}

// Only the id is taken from Location, so that the key goes to no other address than AID_URL.
std::string path_of_upload(const Reply& created) {
  const std::string location = created.header("location");
  return fmt::format("{}/{}", kResumablePath, location.substr(location.rfind('/') + 1));
}

// Returns the server's last word on the upload.
Result<Reply> send_the_rest(ApiClient& api, const LocalFile& file, const Upload& upload,
                            const Request& creation, Reply state) {
  std::string path = path_of_upload(state);
  std::uint64_t furthest = 0;
  for (int tries = 0; state.is_ok() && !is_finished(state);) {
    const auto offset = parse_unsigned(state.header("upload-offset"));
    if (!offset || *offset >= file.size || *offset % kPieceSize != 0) {
      return give_up(api, path, "upload_refused", "the server names an offset that fits no piece");
    }
    tries = *offset > furthest ? 1 : tries + 1;
    furthest = std::max(furthest, *offset);
    if (tries > kMostTries) {
      return fail(Fault::kConflict, "upload_refused", "the server does not keep what it is sent");
    }
    AID_LET(reply, send_piece(api, file, upload, path, *offset));
    if (reply.status == kChecksumMismatch) {
      if (tries == kMostTries) {
        return give_up(api, path, "file_unreadable", "it changed while it was being sent");
      }
    } else if (reply.problem() == "offset-mismatch") {
      // The piece had arrived and its reply was lost, or another process is sending the file too.
      // Unlike HEAD, a repeated creation says why it refuses or why it must wait.
      std::this_thread::sleep_for(std::chrono::milliseconds(500) * (tries - 1));
      AID_LET(latest, send_tus(api, creation));
      path = path_of_upload(latest);
      state = std::move(latest);
    } else {
      state = std::move(reply);
    }
  }
  return state;
}

Result<json::Object> version_of(ApiClient& api, const LocalFile& file, const Upload& upload,
                                const Reply& finished) {
  const std::string id = finished.header("aid-version-id");
  auto version = api.get("/v1/versions/" + id);
  // A key that may only write learns no more than the ids.
  if (!version && version.error().fault == Fault::kDenied) {
    return json::Object{{"document_id", finished.header("aid-document-id")},
                        {"version_id", id},
                        {"name", upload.name},
                        {"size", file.size},
                        {"sha256", file.sha256.hex()},
                        {"security_status", "pending"}};
  }
  if (version && json::string_at(*version, "sha256") != file.sha256.hex()) {
    return fail(Fault::kConflict, "digest_mismatch",
                fmt::format("version {} does not have the bytes that were sent", id));
  }
  return version;
}

}  // namespace

Result<Reply> upload_in_pieces(ApiClient& api, const LocalFile& file, const Upload& upload,
                               Request creation) {
  AID_LET(created, create_upload(api, file, upload, creation));
  auto last = send_the_rest(api, file, upload, creation, created);
  if (!last || !last->is_ok()) {
    return last;
  }
  auto version = version_of(api, file, upload, *last);
  if (!version && version.error().fault == Fault::kNotFound) {
    return Reply{.status = 410, .body = {{"detail", "Its document has been deleted."}}};
  }
  AID_TRY(version);
  return Reply{.status = 201, .body = std::move(*version), .is_replay = is_finished(created)};
}

}  // namespace aid::client
