#include "operations/workspaces.h"

#include <algorithm>

#include "base/unicode.h"
#include "buckets/guards.h"

namespace aid::operations {

Result<WorkspaceId> find_workspace(db::Database& database, std::string_view id_or_name) {
  AID_LET(workspaces, tenants::list_workspaces(database));
  const auto id = WorkspaceId::parse(id_or_name);
  const auto name = normalize_label(id_or_name, id_or_name.size());
  std::erase_if(workspaces, [&](const tenants::WorkspaceRecord& workspace) {
    return id ? workspace.id != *id : name != workspace.name;
  });
  if (workspaces.empty()) {
    return fail(Fault::kNotFound, "no_such_workspace",
                "there is no workspace with that id or name");
  }
  if (workspaces.size() > 1) {
    return fail(Fault::kInvalid, "ambiguous_workspace", "several workspaces have that name");
  }
  return workspaces.front().id;
}

Result<std::int64_t> delete_workspace(db::Database& database, WorkspaceId workspace) {
  constexpr int kBatch = 1000;
  AID_TRY(database.call("delete_workspace", {workspace}));
  AID_TRY(buckets::forget_removed(database));
  std::int64_t documents = 0;
  for (bool has_more = true; has_more;) {
    AID_LET(rows, database.call("prune_deleted_workspaces", {workspace, Duration(), kBatch}));
    documents += rows.at(0).integer("pruned");
    has_more = !rows.at(0).is_null("next_last");
  }
  return documents;
}

Result<tenants::IssuedKey> issue_key(db::Database& database, WorkspaceId workspace,
                                     std::span<const std::string> scopes, std::string_view label) {
  tenants::Access access{.workspace = workspace};
  for (const auto& [name, scope] : tenants::kScopes) {
    access.scopes.*scope = scopes.empty() || std::ranges::count(scopes, name) > 0;
  }
  return tenants::create_key(database, access, label);
}

Result<tenants::Quota> change_quota(db::Database& database, WorkspaceId workspace,
                                    const QuotaChange& change) {
  json::Object changes;
  if (change.stored_bytes) {
    changes["max_stored_bytes"] = json::number_or_null(change.stored_bytes->most);
  }
  if (change.backlog) {
    changes["max_backlog"] = json::number_or_null(change.backlog->most);
  }
  return tenants::set_quota(database, workspace, changes);
}

}  // namespace aid::operations
