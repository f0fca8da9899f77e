#include "documents/catalog.h"

#include <algorithm>

#include "base/map.h"

namespace aid::documents {
namespace {

std::optional<Hold> hold_of(const db::Row& row) {
  if (row.is_null("held_at")) {
    return std::nullopt;
  }
  return Hold{.threat = row.optional_text("hold_threat"),
              .engine = row.optional_text("hold_engine"),
              .signatures = row.optional_text("hold_signatures"),
              .created_at = row.text("held_at")};
}

Version version_of(const db::Row& row) {
  return {.ref = {.workspace = row.id<WorkspaceId>("workspace_id"),
                  .version = row.id<VersionId>("version_id")},
          .document = row.id<DocumentId>("document_id"),
          .number = row.integer("version_number"),
          .name = row.text("name"),
          .size = static_cast<std::uint64_t>(row.integer("size")),
          .sha256 = row.text("sha256"),
          .created_at = row.text("created_at"),
          .security_status = row.text("security_status"),
          .reason = row.optional_text("reason"),
          .scan_engine = row.optional_text("scan_engine"),
          .scan_signatures = row.optional_text("scan_signatures"),
          .scan_threat = row.optional_text("scan_threat"),
          .scan_finished_at = row.optional_text("scan_finished_at"),
          .media_type = row.optional_text("media_type"),
          .rescan_of = row.optional_text("rescan_of"),
          .superseded_by = row.optional_text("superseded_by"),
          .hold = hold_of(row)};
}

Document document_of(std::span<const db::Row> rows) {
  return {.revision = rows.front().integer("revision"),
          .created_at = rows.front().text("document_created_at"),
          .versions = map(rows, version_of)};
}

}  // namespace

Result<std::optional<Version>> read_version(db::Database& database, VersionRef ref) {
  AID_LET(rows, database.call("read_version", {ref.workspace, ref.version}));
  return rows.empty() ? std::nullopt : std::optional(version_of(rows[0]));
}

Result<std::vector<Version>> read_started_versions(db::Database& database,
                                                   std::span<const VersionRef> refs) {
  AID_LET(rows,
          database.call("read_started_versions", {db::Param::array(refs, &VersionRef::workspace),
                                                  db::Param::array(refs, &VersionRef::version)}));
  return map(rows, version_of);
}

Result<std::optional<Document>> read_document(db::Database& database, WorkspaceId workspace,
                                              DocumentId id, std::size_t most_versions) {
  AID_LET(rows, database.call("read_document", {workspace, id, most_versions}));
  return rows.empty() ? std::nullopt : std::optional(document_of(rows));
}

Result<Page> list_documents(db::Database& database, WorkspaceId workspace,
                            const PageRequest& request) {
  AID_LET(rows, database.call("list_documents", {workspace, request.security_status, request.before,
                                                 request.limit + 1}));
  Page page{.has_more = rows.size() > request.limit};
  for (const db::Row& row : std::span(rows).first(std::min(rows.size(), request.limit))) {
    page.documents.push_back(document_of({&row, 1}));
  }
  return page;
}

}  // namespace aid::documents
