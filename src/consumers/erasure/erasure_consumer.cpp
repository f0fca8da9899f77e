#include "consumers/erasure/erasure_consumer.h"

namespace aid::erasure {

Result<std::string> ErasureConsumer::run(const jobs::Grant& grant) {
  if (const auto subject = json::parse_object(grant.subject)) {
    json::Object pieces;
    for (const json::Value& id : json::array_at(*subject, "pieces")) {
      const BlobId blob = BlobId::parse(id.as_string()).value_or(BlobId());
      AID_LET(kept, erase({.workspace = grant.workspace, .blob = blob}));
      pieces[blob.text()] = std::move(kept);
    }
    return json::serialize(json::Object{{"pieces", pieces}});
  }
  AID_LET(rows, database_.call("open_erasure", {grant.job, grant.token}));
  if (rows.empty()) {
    return fail(Fault::kDenied, "version_not_deleted");
  }
  AID_LET(kept, erase({.workspace = grant.workspace, .blob = rows[0].id<BlobId>("blob_id")}));
  return json::serialize(kept);
}

Result<json::Object> ErasureConsumer::erase(const BlobKey& key) {
  AID_LET(kept, blobs_.erase(key));
  json::Object result;
  if (kept) {
    result["kept_reason"] = kept->reason;
    result["kept_until_ms"] = json::number_or_null(kept->until_ms);
  }
  return result;
}

}  // namespace aid::erasure
