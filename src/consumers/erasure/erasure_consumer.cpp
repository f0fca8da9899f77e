#include "consumers/erasure/erasure_consumer.h"

#include "base/json.h"

namespace aid::erasure {

Result<std::string> ErasureConsumer::run(const jobs::Grant& grant) {
  AID_LET(rows, database_.call("open_erasure", {grant.job, grant.token}));
  if (rows.empty()) {
    return fail(Fault::kDenied, "version_not_deleted");
  }
  AID_LET(kept,
          blobs_.erase({.workspace = grant.workspace, .blob = rows[0].id<BlobId>("blob_id")}));
  json::Object result;
  if (kept) {
    result["kept_reason"] = kept->reason;
    result["kept_until_ms"] = json::number_or_null(kept->until_ms);
  }
  return json::serialize(result);
}

}  // namespace aid::erasure
