#include "documents/content_gate.h"

#include <vector>

#include "base/encoding.h"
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

Result<GateAnswer> pass_gate(BlobStore& blobs, WorkspaceId workspace, const db::Rows& answer) {
  if (answer.empty()) {
    return NoSuchVersion{};
  }
  const db::Row& row = answer[0];
  if (row.is_null("blob_id")) {
    return Withheld::of_row(row);
  }

  const BlobKey key{.workspace = workspace, .blob = row.id<BlobId>("blob_id")};
  AID_LET(blob, blobs.open(key));
  if (blob->generation() != row.text("generation")) {
    AID_LET(digest, digest_of(*blob));
    if (digest.hex() != row.text("sha256")) {
      return fail(Fault::kConflict, "blob_altered",
                  "the stored bytes of blob " + key.text() + " are not those that were scanned");
    }
  }
  return Released{
      .content = std::move(blob), .name = row.text("name"), .sha256 = row.text("sha256")};
}

Result<GateAnswer> open_content(db::Database& database, BlobStore& blobs, VersionRef ref) {
  AID_LET(rows, database.call("open_content", {ref.workspace, ref.version}));
  AID_LET(answer, pass_gate(blobs, ref.workspace, rows));
  if (const auto* released = std::get_if<Released>(&answer);
      released != nullptr && released->content->generation() != rows[0].text("generation")) {
    const auto blob = rows[0].id<BlobId>("blob_id");
    const Digest digest{from_hex(released->sha256).value_or("")};
    // If this is lost, the next reader only has to hash the blob again.
    const auto confirmed = database.call(
        "confirm_blob_generation", {ref.workspace, blob, digest, released->content->generation()});
    if (!confirmed) {
      log::warning("blob_generation_not_recorded", {{"blob_id", blob}, confirmed.error()});
    }
  }
  return std::move(answer);
}

}  // namespace aid::documents
