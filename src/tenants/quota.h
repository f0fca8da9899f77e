#pragma once

#include <optional>

#include "base/json.h"
#include "db/database.h"

namespace aid::tenants {

// What counts against a quota: each version that is not deleted, and each unfinished upload.
struct Usage {
  std::uint64_t stored_bytes = 0;
  std::uint64_t stored_files = 0;

  [[nodiscard]] json::Object to_json() const;
};

// An operator's limits on a workspace. An empty one is no limit.
struct Quota {
  std::optional<std::uint64_t> max_stored_bytes;
  std::uint64_t stored_bytes = 0;
  std::optional<std::uint64_t> max_files;
  std::uint64_t stored_files = 0;
  // On versions without a verdict.
  std::optional<std::uint64_t> max_backlog;
  bool backlog_is_full = false;

  [[nodiscard]] std::uint64_t room() const {
    return max_stored_bytes ? *max_stored_bytes - std::min(stored_bytes, *max_stored_bytes)
                            : UINT64_MAX;
  }
  [[nodiscard]] json::Object to_json() const;
};

// Empty for a workspace without one.
[[nodiscard]] Result<std::optional<Quota>> read_quota(db::Database& database,
                                                      WorkspaceId workspace);
[[nodiscard]] Result<Usage> read_usage(db::Database& database, WorkspaceId workspace);
// `changes` may have max_stored_bytes, max_files and max_backlog, each a number or null.
[[nodiscard]] Result<Quota> set_quota(db::Database& database, WorkspaceId workspace,
                                      const json::Object& changes, std::optional<KeyId> admin_key);

}  // namespace aid::tenants
