#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "db/database.h"
#include "tenants/api_keys.h"
#include "tenants/quota.h"

// Creating and listing workspaces, and listing and revoking keys, are in tenants/. An `admin_key`
// names the caller of the admin API for the access log. Without one, it was an operator.
namespace aid::operations {

// Takes an id, an external id or a name. Fails with no_such_workspace, or with ambiguous_workspace,
// which lists the candidates.
[[nodiscard]] Result<WorkspaceId> find_workspace(db::Database& database, std::string_view text);

// Fails with no_such_workspace.
[[nodiscard]] Result<tenants::WorkspaceRecord> describe_workspace(db::Database& database,
                                                                  WorkspaceId workspace);

// Shuts the workspace at once, and leaves its erasure to the maintenance process. Fails with
// legal_hold while one of its documents is held.
[[nodiscard]] Result<> close_workspace(db::Database& database, WorkspaceId workspace,
                                       std::optional<KeyId> admin_key);

// Closes the workspace, queues its documents for erasure, and returns how many they are. If this is
// cut short, the maintenance process carries on.
[[nodiscard]] Result<std::int64_t> delete_workspace(db::Database& database, WorkspaceId workspace);

// How far the erasure of a closed workspace has got. Fails with no_such_workspace for any other.
[[nodiscard]] Result<json::Object> follow_erasure(db::Database& database, WorkspaceId workspace);

// A key with the named scopes, or with all of them if none is named.
[[nodiscard]] Result<tenants::IssuedKey> issue_key(db::Database& database, WorkspaceId workspace,
                                                   std::span<const std::string> scopes,
                                                   std::string_view label,
                                                   std::optional<KeyId> admin_key = {});

struct Limit {
  // Empty for no limit.
  std::optional<std::uint64_t> most;
};

// An empty member leaves that limit as it is.
struct QuotaChange {
  std::optional<Limit> stored_bytes;
  std::optional<Limit> files;
  std::optional<Limit> backlog;
};

// Returns the quota as it then is. A change that names no limit only reads it.
[[nodiscard]] Result<tenants::Quota> change_quota(db::Database& database, WorkspaceId workspace,
                                                  const QuotaChange& change,
                                                  std::optional<KeyId> admin_key = {});

}  // namespace aid::operations
