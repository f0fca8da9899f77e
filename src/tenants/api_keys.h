#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/database.h"
#include "tenants/workspace_directory.h"

namespace aid::tenants {

struct Scopes {
  bool read = false;
  bool write = false;
  // To change the workspace's policy, webhooks and rules.
  bool configure = false;
};

inline constexpr auto kScopes = std::to_array<std::pair<std::string_view, bool Scopes::*>>(
    {{"read", &Scopes::read}, {"write", &Scopes::write}, {"configure", &Scopes::configure}});
inline constexpr Scopes kEveryScope{.read = true, .write = true, .configure = true};

// What a key may do, and where.
struct Access {
  WorkspaceId workspace;
  Scopes scopes;
  // Only authenticate gives these.
  KeyId key;
  std::optional<std::uint64_t> max_upload_size;
  bool has_quota = false;
};

// The only time that the secret is known: the database keeps just its digest.
struct IssuedKey {
  WorkspaceId workspace;
  KeyId id;
  Scopes scopes;
  std::string secret;
};

struct KeyRecord {
  KeyId id;
  Access access;
  std::string label;
  std::string created_at;
  std::optional<std::string> revoked_at;
};

// One answer for each secret; empty if it is unknown or revoked. Nothing is cached, so a
// revocation holds from the next request on.
[[nodiscard]] Result<std::vector<std::optional<Access>>> authenticate(
    db::Database& database, std::span<const std::string> secrets);

// These are for operators, and for the admin API, which names its key for the access log. An
// unknown id is kNotFound.

// With its first key. Fails with name_taken.
[[nodiscard]] Result<IssuedKey> create_workspace(db::Database& database, std::string_view name);
[[nodiscard]] Result<IssuedKey> create_key(db::Database& database, const Access& access,
                                           std::string_view label,
                                           std::optional<KeyId> admin_key = {});
[[nodiscard]] Result<std::vector<KeyRecord>> list_keys(db::Database& database,
                                                       std::optional<WorkspaceId> workspace,
                                                       const Page& page = {});
// Returns when the key was revoked. If `workspace` is given, another's key counts as unknown.
[[nodiscard]] Result<std::string> revoke_key(db::Database& database, KeyId key,
                                             std::optional<WorkspaceId> workspace = {},
                                             std::optional<KeyId> admin_key = {});

[[nodiscard]] std::vector<std::string_view> scope_names(Scopes scopes);

}  // namespace aid::tenants
