#include "tenants/workspace_directory.h"

#include <fmt/core.h>

#include "base/map.h"
#include "base/unicode.h"

namespace aid::tenants {
namespace {

Result<std::vector<WorkspaceRecord>> workspaces_in(const Result<db::Rows>& answer) {
  AID_TRY(answer);
  return map(*answer, [](const db::Row& row) {
    return WorkspaceRecord{.id = row.id<WorkspaceId>("workspace_id"),
                           .name = row.text("name"),
                           .external_id = row.optional_text("external_id"),
                           .created_at = row.text("created_at")};
  });
}

}  // namespace

json::Object WorkspaceRecord::to_json() const {
  return {{"workspace_id", id.text()},
          {"name", name},
          {"external_id", json::string_or_null(external_id)},
          {"created_at", created_at}};
}

Result<Registration> register_workspace(db::Database& database, const NewWorkspace& wanted) {
  AID_LET(name, checked_label("workspace name", wanted.name));
  AID_LET(rows, database.call("create_workspace",
                              {name, wanted.first_key, wanted.external_id, wanted.admin_key}));
  if (rows.empty()) {
    return fail(Fault::kInvalid, "name_taken", "another workspace has that name");
  }
  return Registration{.id = rows[0].id<WorkspaceId>("workspace_id"),
                      .first_key = KeyId::parse(rows[0].text("key_id")),
                      .is_new = rows[0].boolean("is_new")};
}

Result<std::vector<WorkspaceRecord>> find_workspaces(db::Database& database,
                                                     const WorkspaceNames& names) {
  return workspaces_in(database.call("find_workspaces", {names.id, names.external_id, names.name}));
}

Result<std::vector<WorkspaceRecord>> list_workspaces(db::Database& database, const Page& page) {
  return workspaces_in(database.call("list_workspaces", {page.after, page.limit}));
}

Result<std::string> checked_label(std::string_view what, std::string_view text) {
  auto label = normalize_label(text, kLongestLabel);
  if (!label) {
    label.error().detail = fmt::format("the {} {}", what, label.error().detail);
  }
  return label;
}

}  // namespace aid::tenants
