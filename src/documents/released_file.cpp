#include "documents/released_file.h"

#include "documents/digests.h"

namespace aid::documents {

Result<ReleasedFile> ReleasedFile::open(BlobStore& blobs, WorkspaceId workspace,
                                        const db::Rows& answer, Deadline deadline) {
  if (answer.empty() || answer[0].is_null("blob_id")) {
    return fail(Fault::kDenied, "gate_closed");
  }
  ScannedBlob scanned = ScannedBlob::of_row(workspace, answer[0]);
  AID_LET(blob, blobs.open(scanned.key));
  if (blob->size() != scanned.size) {
    return scanned.altered();
  }
  AID_LET(file, blob->file(deadline));
  ReleasedFile released(std::move(scanned), std::move(blob), file);
  AID_TRY(released.verify());
  return released;
}

Result<> ReleasedFile::verify() {
  AID_LET(digest, digest_of(*blob_));
  if (digest != scanned_.sha256) {
    return scanned_.altered();
  }
  return {};
}

}  // namespace aid::documents
