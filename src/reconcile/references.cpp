#include "reconcile/references.h"

#include "base/map.h"

namespace aid::reconcile {

Result<std::vector<Reference>> newest_references(db::Database& database, int most,
                                                 std::optional<BlobId> below) {
  AID_LET(rows, database.call("page_of_blobs", {below, most}));
  return map(rows, [](const db::Row& row) {
    return Reference{.key = {.workspace = row.id<WorkspaceId>("workspace_id"),
                             .blob = row.id<BlobId>("blob_id")},
                     .size = static_cast<std::uint64_t>(row.integer("size")),
                     .sha256 = row.text("sha256"),
                     .age = Duration(row.integer("age_ms")),
                     .is_damaged = row.boolean("is_damaged")};
  });
}

Result<bool> is_still_referenced(db::Database& database, const BlobKey& key) {
  BlobId above = key.blob;
  for (auto byte = above.uuid.bytes.rbegin(); byte != above.uuid.bytes.rend() && ++*byte == 0;) {
    ++byte;
  }
  AID_LET(page, newest_references(database, 1, above));
  return !page.empty() && page.front().key.blob == key.blob;
}

Result<> walk_references(db::Database& database,
                         const std::function<Result<>(std::span<const Reference>)>& visit) {
  constexpr int kReferencesAtOnce = 1000;
  for (std::optional<BlobId> last;;) {
    AID_LET(page, newest_references(database, kReferencesAtOnce, last));
    if (page.empty()) {
      return {};
    }
    AID_TRY(visit(page));
    last = page.back().key.blob;
  }
}

}  // namespace aid::reconcile
