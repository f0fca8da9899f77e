#include "tenants/api_keys.h"

#include "base/map.h"
#include "base/text.h"
#include "tenants/key_parts.h"

namespace aid::tenants {
namespace {

constexpr std::string_view kApiKeyPrefix = "aid_";

Access access_of(const db::Row& row) {
  return {.workspace = row.id<WorkspaceId>("workspace_id"),
          .scopes = {.read = row.boolean("can_read"),
                     .write = row.boolean("can_write"),
                     .configure = row.boolean("can_configure")}};
}

}  // namespace

Result<std::vector<std::optional<Access>>> authenticate(db::Database& database,
                                                        std::span<const std::string> secrets) {
  AID_LET(rows, database.call_batch("authenticate_keys", secrets.size(),
                                    {db::Param::array(secrets, sha256)}));
  return map(rows, [](const db::Row& row) -> std::optional<Access> {
    if (row.is_null("workspace_id")) {
      return std::nullopt;
    }
    Access access = access_of(row);
    access.key = row.id<KeyId>("key_id");
    access.max_upload_size = parse_unsigned(row.text("max_upload_size"));
    access.has_quota = row.boolean("has_quota");
    return access;
  });
}

Result<IssuedKey> create_workspace(db::Database& database, std::string_view name) {
  std::string secret = new_secret(kApiKeyPrefix);
  AID_LET(registered, register_workspace(database, {.name = name, .first_key = sha256(secret)}));
  return IssuedKey{.workspace = registered.id,
                   .id = registered.first_key.value_or(KeyId()),
                   .scopes = kEveryScope,
                   .secret = std::move(secret)};
}

Result<IssuedKey> create_key(db::Database& database, const Access& access, std::string_view label,
                             std::optional<KeyId> admin_key) {
  AID_LET(checked, checked_key_label(label));
  std::string secret = new_secret(kApiKeyPrefix);
  AID_LET(rows,
          database.call("create_key", {access.workspace, sha256(secret), checked,
                                       db::Param::array(scope_names(access.scopes)), admin_key}));
  if (rows.empty()) {
    return fail(Fault::kNotFound, "no_such_workspace", "there is no workspace with that id");
  }
  return IssuedKey{.workspace = access.workspace,
                   .id = rows[0].id<KeyId>("key_id"),
                   .scopes = access.scopes,
                   .secret = std::move(secret)};
}

Result<std::vector<KeyRecord>> list_keys(db::Database& database,
                                         std::optional<WorkspaceId> workspace, const Page& page) {
  AID_LET(rows, database.call("list_keys", {workspace, page.after, page.limit}));
  return map(rows, [](const db::Row& row) {
    return KeyRecord{.id = row.id<KeyId>("key_id"),
                     .access = access_of(row),
                     .label = row.text("label"),
                     .created_at = row.text("created_at"),
                     .revoked_at = row.optional_text("revoked_at")};
  });
}

Result<std::string> revoke_key(db::Database& database, KeyId key,
                               std::optional<WorkspaceId> workspace,
                               std::optional<KeyId> admin_key) {
  return time_of_revocation(database.call("revoke_key", {key, workspace, admin_key}));
}

std::vector<std::string_view> scope_names(Scopes scopes) {
  std::vector<std::string_view> names;
  for (const auto& [name, scope] : kScopes) {
    if (scopes.*scope) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace aid::tenants
