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

// Finds the upload to go on with, or makes it. A key that is used up gives way to the next one.
Result<Reply> create_upload(ApiClient& api, const LocalFile& file, const Upload& upload,
                            Request creation) {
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
    if (reply.problem() != "expired" && !(has_given_a_version && upload.key.empty())) {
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

// `state` is the server's last word on the upload.
Result<Reply> send_the_rest(ApiClient& api, const LocalFile& file, const Upload& upload,
                            const std::string& path, Reply state) {
  std::uint64_t reached = 0;
  for (int tries = 0; state.is_ok() && !is_finished(state);) {
    const auto offset = parse_unsigned(state.header("upload-offset"));
    if (!offset || *offset >= file.size || *offset % kPieceSize != 0) {
      return fail(Fault::kConflict, "upload_lost",
                  "the server does not know how far the upload has come; run the command again");
    }
    tries = std::exchange(reached, *offset) == *offset ? tries + 1 : 1;
    AID_LET(reply, send_piece(api, file, upload, path, *offset));
    // A piece whose reply was lost is sent again, and then no longer fits the offset.
    if (reply.status != kChecksumMismatch && reply.problem() != "offset-mismatch") {
      if (reply.is_ok() && tries > kMostTries) {
        return fail(Fault::kConflict, "upload_lost", "the server does not keep what it is sent");
      }
      state = std::move(reply);
      continue;
    }
    if (tries >= kMostTries) {
      return reply.status == kChecksumMismatch
                 ? fail(Fault::kConflict, "file_unreadable", "it changed while it was being sent")
                 : Result<Reply>(reply);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100) * (tries - 1));
    AID_LET(latest, send_tus(api, {.method = "HEAD", .path = path}));
    // A refusal of HEAD has no words, so the piece is sent once more to hear them.
    if (latest.is_ok()) {
      state = std::move(latest);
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
  AID_LET(created, create_upload(api, file, upload, std::move(creation)));
  if (!created.is_ok()) {
    return created;
  }
  // Only the id is taken from Location, so that the key goes to no other address than AID_URL.
  const std::string location = created.header("location");
  const std::string path =
      fmt::format("{}/{}", kResumablePath, location.substr(location.rfind('/') + 1));
  created.headers.try_emplace("upload-offset", "0");
  auto last = send_the_rest(api, file, upload, path, created);
  if (!last && last.error().fault == Fault::kConflict) {
    // Nobody can finish it, and it would count against the quota until it expires.
    std::ignore = send_tus(api, {.method = "DELETE", .path = path});
  }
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
