#include "tenants/admin_keys.h"

#include "base/map.h"
#include "tenants/key_parts.h"

namespace aid::tenants {

Result<std::optional<PresentedAdminKey>> authenticate_admin(db::Database& database,
                                                            std::string_view secret) {
  AID_LET(rows, database.call("authenticate_admin_key", {sha256(secret)}));
  if (rows.empty()) {
    return std::nullopt;
  }
  return PresentedAdminKey{.id = rows[0].id<KeyId>("key_id"),
                           .is_revoked = rows[0].boolean("is_revoked")};
}

Result<IssuedAdminKey> create_admin_key(db::Database& database, std::string_view label) {
  AID_LET(checked, checked_key_label(label));
  std::string secret = new_secret("aid_admin_");
  AID_LET(rows, database.call("create_admin_key", {sha256(secret), checked}));
  return IssuedAdminKey{.id = rows.at(0).id<KeyId>("key_id"), .secret = std::move(secret)};
}

Result<std::vector<AdminKeyRecord>> list_admin_keys(db::Database& database) {
  AID_LET(rows, database.call("list_admin_keys", {}));
  return map(rows, [](const db::Row& row) {
    return AdminKeyRecord{.id = row.id<KeyId>("key_id"),
                          .label = row.text("label"),
                          .created_at = row.text("created_at"),
                          .revoked_at = row.optional_text("revoked_at")};
  });
}

Result<std::string> revoke_admin_key(db::Database& database, KeyId key) {
  return time_of_revocation(database.call("revoke_admin_key", {key}));
}

}  // namespace aid::tenants
