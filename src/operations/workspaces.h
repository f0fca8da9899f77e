#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "db/database.h"
#include "tenants/api_keys.h"
#include "tenants/quota.h"

// Listing and creating workspaces, and listing and revoking keys, are in tenants/api_keys.h.
namespace aid::operations {

// Fails with no_such_workspace, or with ambiguous_workspace if several have the name.
[[nodiscard]] Result<WorkspaceId> find_workspace(db::Database& database,
                                                 std::string_view id_or_name);

// Closes the workspace, and returns how many documents it has queued for erasure. If this is cut
// short, the maintenance process carries on.
[[nodiscard]] Result<std::int64_t> delete_workspace(db::Database& database, WorkspaceId workspace);

// A key with the named scopes, or with all of them if none is named.
[[nodiscard]] Result<tenants::IssuedKey> issue_key(db::Database& database, WorkspaceId workspace,
                                                   std::span<const std::string> scopes,
                                                   std::string_view label);

struct Limit {
  // Empty for no limit.
  std::optional<std::uint64_t> most;
};

// An empty member leaves that limit as it is.
struct QuotaChange {
  std::optional<Limit> stored_bytes;
  std::optional<Limit> backlog;
};

// Returns the quota as it then is, with how much of it is used.
[[nodiscard]] Result<tenants::Quota> change_quota(db::Database& database, WorkspaceId workspace,
                                                  const QuotaChange& change);

}  // namespace aid::operations
