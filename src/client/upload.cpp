#include "client/upload.h"

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/percent.h"
#include "client/local_file.h"

namespace aid::client {

Result<json::Object> upload_file(ApiClient& api, const Upload& upload) {
  AID_LET(file, LocalFile::open(upload.path));
  Request request =
      file.upload(fmt::format("/v1/documents{}?name={}&reference={}",
                              upload.document ? '/' + upload.document->text() + "/versions" : "",
                              percent_encode(upload.name), percent_encode(upload.reference)),
                  to_hex(random_bytes(16)));
  if (!upload.password.empty()) {
    request.headers["aid-password"] = percent_encode(upload.password);
  }
  request.progress = [&](std::uint64_t sent) { upload.progress(sent, file.size); };
  AID_LET(reply, api.send(request));
  if (!reply.is_ok() || !reply.body.contains("version_id")) {
    return fail(Fault::kConflict, "upload_refused", reply.complaint());
  }
  return std::move(reply.body);
}

}  // namespace aid::client
