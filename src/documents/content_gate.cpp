#include "documents/content_gate.h"

namespace aid::documents {

Result<GateAnswer> open_content(db::Database& database, BlobStore& blobs, VersionRef ref) {
  AID_LET(rows, database.call("open_content", {ref.workspace, ref.version}));
  if (rows.empty()) {
    return NoSuchVersion{};
  }
  const db::Row& row = rows[0];
  if (row.is_null("blob_id")) {
    return Withheld::of_row(row);
  }
  AID_LET(download,
          Download::open(database, blobs, ref.version, ScannedBlob::of_row(ref.workspace, row)));
  return Released{
      .content = std::move(download), .name = row.text("name"), .sha256 = row.text("sha256")};
}

}  // namespace aid::documents
