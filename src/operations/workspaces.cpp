#include "operations/workspaces.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/unicode.h"
#include "buckets/guards.h"
#include "documents/outcome.h"

namespace aid::operations {
namespace {

std::unexpected<Error> no_such_workspace(std::string_view sought) {
  return fail(Fault::kNotFound, "no_such_workspace",
              fmt::format("there is no workspace with that {}", sought));
}

std::unexpected<Error> ambiguous(std::span<const tenants::WorkspaceRecord> candidates) {
  constexpr std::size_t kMostListed = 20;
  std::string detail = fmt::format(
      "{} workspaces have that name or external id. Give the id of one:", candidates.size());
  for (const auto& one : candidates.first(std::min(candidates.size(), kMostListed))) {
    detail += fmt::format("\n  {}  created {}  {}{}", one.id.text(), one.created_at, one.name,
                          one.external_id ? "  external id " + *one.external_id : "");
  }
  if (candidates.size() > kMostListed) {
    detail += fmt::format("\n  and {} more", candidates.size() - kMostListed);
  }
  return fail(Fault::kInvalid, "ambiguous_workspace", std::move(detail));
}

}  // namespace

Result<WorkspaceId> find_workspace(db::Database& database, std::string_view text) {
  constexpr std::string_view kSought = "id, external id or name";
  const auto label = normalize_label(text, tenants::kLongestLabel);
  if (!label) {
    return no_such_workspace(kSought);
  }
  const auto id = WorkspaceId::parse(text);
  AID_LET(found,
          tenants::find_workspaces(database, {.id = id, .external_id = *label, .name = *label}));
  // An id always wins, so that there is a way to name each workspace.
  if (id && std::ranges::count(found, *id, &tenants::WorkspaceRecord::id) > 0) {
    return *id;
  }
  if (found.size() > 1) {
    return ambiguous(found);
  }
  if (found.empty()) {
    return no_such_workspace(kSought);
  }
  return found.front().id;
}

Result<tenants::WorkspaceRecord> describe_workspace(db::Database& database, WorkspaceId workspace) {
  AID_LET(found, tenants::find_workspaces(database, {.id = workspace}));
  if (found.empty()) {
    return no_such_workspace("id");
  }
  return std::move(found.front());
}

Result<> close_workspace(db::Database& database, WorkspaceId workspace,
                         std::optional<KeyId> admin_key) {
  auto closed = documents::outcome_of(database.call("delete_workspace", {workspace, admin_key}));
  if (!closed && closed.error().code == "legal_hold") {
    return fail(Fault::kConflict, "legal_hold",
                "a document of this workspace is under a legal hold, so nothing was deleted");
  }
  return closed;
}

Result<std::int64_t> delete_workspace(db::Database& database, WorkspaceId workspace) {
  constexpr int kBatch = 1000;
  // Beforehand, because the maintenance process may take over a part of the work below.
  AID_LET(counted, database.call("count_documents", {workspace}));
  AID_TRY(close_workspace(database, workspace, std::nullopt));
  AID_TRY(buckets::forget_removed(database));
  for (bool has_more = true; has_more;) {
    AID_LET(rows, database.call("prune_deleted_workspaces", {workspace, Duration(), kBatch}));
    has_more = !rows.at(0).is_null("next_last");
  }
  return counted.at(0).integer("documents");
}

Result<json::Object> follow_erasure(db::Database& database, WorkspaceId workspace) {
  AID_LET(items, documents::items_of(database.call("read_workspace_erasure", {workspace})));
  if (items.empty()) {
    return fail(Fault::kNotFound, "no_such_workspace",
                "no workspace with that id has been deleted");
  }
  return items.front().as_object();
}

Result<tenants::IssuedKey> issue_key(db::Database& database, WorkspaceId workspace,
                                     std::span<const std::string> scopes, std::string_view label,
                                     std::optional<KeyId> admin_key) {
  tenants::Access access{.workspace = workspace};
  for (const auto& [name, scope] : tenants::kScopes) {
    access.scopes.*scope = scopes.empty() || std::ranges::count(scopes, name) > 0;
  }
  return tenants::create_key(database, access, label, admin_key);
}

Result<tenants::Quota> change_quota(db::Database& database, WorkspaceId workspace,
                                    const QuotaChange& change, std::optional<KeyId> admin_key) {
  json::Object changes;
  for (const auto& [name, limit] :
       {std::pair("max_stored_bytes", change.stored_bytes), std::pair("max_files", change.files),
        std::pair("max_backlog", change.backlog)}) {
    if (limit) {
      changes[name] = json::number_or_null(limit->most);
    }
  }
  if (!changes.empty()) {
    return tenants::set_quota(database, workspace, changes, admin_key);
  }
  AID_LET(quota, tenants::read_quota(database, workspace));
  return quota.value_or(tenants::Quota());
}

}  // namespace aid::operations
