#include "client/upload.h"

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/percent.h"
#include "client/resumable.h"

namespace aid::client {

Result<Reply> upload_file(ApiClient& api, const LocalFile& file, const Upload& upload) {
  Request request{.method = "POST", .upload = &file.descriptor};
  if (!upload.password.empty()) {
    request.headers["aid-password"] = percent_encode(upload.password);
  }
  if (!file.pieces.empty()) {
    return upload_in_pieces(api, file, upload, std::move(request));
  }
  request.path = fmt::format("/v1/documents{}?priority={}&wait={}&name={}&reference={}",
                             upload.document ? '/' + upload.document->text() + "/versions" : "",
                             upload.is_low_priority ? "low" : "normal", upload.waits ? 30 : 0,
                             percent_encode(upload.name), percent_encode(upload.reference));
  request.headers["content-type"] = "application/octet-stream";
  // If the file changes meanwhile, the server refuses it.
  request.headers["content-digest"] = fmt::format("sha-256=:{}:", to_base64(file.sha256.bytes));
  request.headers["idempotency-key"] = upload.key.empty() ? to_hex(random_bytes(16)) : upload.key;
  request.upload_size = file.size;
  request.progress = upload.progress;
  return api.send(request);
}

}  // namespace aid::client
