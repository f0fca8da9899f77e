#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/database.h"

// The keys of the admin API. They belong to no workspace, and only operators manage them.
namespace aid::tenants {

struct PresentedAdminKey {
  KeyId id;
  bool is_revoked = false;
};

// The only time that the secret is known: the database keeps just its digest.
struct IssuedAdminKey {
  KeyId id;
  std::string secret;
};

struct AdminKeyRecord {
  KeyId id;
  std::string label;
  std::string created_at;
  std::optional<std::string> revoked_at;
};

// Empty for an unknown secret. Nothing is cached, so a revocation holds from the next request on.
[[nodiscard]] Result<std::optional<PresentedAdminKey>> authenticate_admin(db::Database& database,
                                                                          std::string_view secret);

[[nodiscard]] Result<IssuedAdminKey> create_admin_key(db::Database& database,
                                                      std::string_view label);
[[nodiscard]] Result<std::vector<AdminKeyRecord>> list_admin_keys(db::Database& database);
// Returns when the key was revoked. An unknown id is kNotFound.
[[nodiscard]] Result<std::string> revoke_admin_key(db::Database& database, KeyId key);

}  // namespace aid::tenants
