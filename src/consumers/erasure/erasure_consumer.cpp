#include "consumers/erasure/erasure_consumer.h"

namespace aid::erasure {
namespace {

Result<> remove(BlobStore& blobs, const BlobKey& key) {
  AID_LET(blob, blobs.open(key));
  return blobs.remove({.key = key.text(), .generation = blob->generation()});
}

}  // namespace

Result<std::string> ErasureConsumer::run(const jobs::Grant& grant) {
  AID_LET(rows, database_.call("open_erasure", {grant.job, grant.token}));
  if (rows.empty()) {
    return fail(Fault::kDenied, "version_not_deleted");
  }
  const auto removed =
      remove(blobs_, {.workspace = grant.workspace, .blob = rows[0].id<BlobId>("blob_id")});
  // An earlier attempt may have got this far, but a store that has gone must not pass for that.
  AID_TRY(!removed && removed.error().fault == Fault::kNotFound ? blobs_.check() : removed);
  return "{}";
}

}  // namespace aid::erasure
