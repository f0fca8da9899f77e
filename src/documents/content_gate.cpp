#include "documents/content_gate.h"

#include <vector>

#include "base/log.h"

namespace aid::documents {

Result<Digest> digest_of(BlobReader& blob) {
  Hasher hasher;
  std::vector<char> buffer(kReadSize);
  while (true) {
    AID_LET(size, blob.read(buffer));
    if (size == 0) {
      blob.seek(0);
      return hasher.finish();
    }
    hasher.update({buffer.data(), size});
  }
}

Result<GateAnswer> open_content(db::Database& database, BlobStore& blobs, VersionRef ref) {
  AID_LET(rows, database.call("open_content", {ref.workspace, ref.version}));
  if (rows.empty()) {
    return NoSuchVersion{};
  }
  const db::Row& row = rows[0];
  if (row.is_null("blob_id")) {
    return Withheld{.security_status = row.text("security_status"),
                    .reason = row.optional_text("reason")};
  }

  const BlobKey key{.workspace = ref.workspace, .blob = row.id<BlobId>("blob_id")};
  AID_LET(blob, blobs.open(key));
  if (blob->generation() != row.text("generation")) {
    AID_LET(digest, digest_of(*blob));
    if (digest.hex() != row.text("sha256")) {
      return fail(Fault::kConflict, "blob_altered",
                  "the stored bytes of blob " + key.text() + " are not those that were scanned");
    }
    // If this is lost, the next reader only has to hash the blob again.
    const auto confirmed = database.call("confirm_blob_generation",
                                         {key.workspace, key.blob, digest, blob->generation()});
    if (!confirmed) {
      log::warning("blob_generation_not_recorded", {{"blob_id", key.blob}, confirmed.error()});
    }
  }
  return Released{
      .content = std::move(blob), .name = row.text("name"), .sha256 = row.text("sha256")};
}

}  // namespace aid::documents
