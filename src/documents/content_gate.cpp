#include "documents/content_gate.h"

#include "documents/viewing.h"

namespace aid::documents {

Result<GateAnswer> open_content(db::Database& database, BlobStore& blobs, VersionRef ref,
                                const std::optional<Actor>& reader) {
  const auto ask = [&] {
    return database.call(
        "open_content",
        {ref.workspace, ref.version, reader.transform([](const Actor& actor) { return actor.key; }),
         reader.transform([](const Actor& actor) { return actor.via; })});
  };
  AID_LET(rows, ask());
  if (rows.empty()) {
    return NoSuchVersion{};
  }
  const db::Row& row = rows[0];
  if (row.is_null("blob_id")) {
    return Withheld::of_row(row);
  }
  AID_LET(download,
          Download::open(database, blobs, ref.version, ScannedBlob::of_row(ref.workspace, row)));
  if (reader && !row.boolean("is_released")) {
    // The damage has been mended, and so far the log has only the refusal.
    AID_TRY(ask());
  }
  return Released{
      .content = std::move(download),
      .name = row.text("name"),
      .sha256 = row.text("sha256"),
      .viewing_type = type_for_viewing(row.text("media_type"), row.boolean("may_hold_script"))};
}

}  // namespace aid::documents
