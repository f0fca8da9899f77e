#include "tenants/api_keys.h"

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/map.h"
#include "base/text.h"
#include "base/unicode.h"

namespace aid::tenants {
namespace {

constexpr std::size_t kSecretBytes = 32;
constexpr std::size_t kLongestLabel = 200;

std::string new_secret() {
  return "aid_" + to_hex(random_bytes(kSecretBytes));
}

Result<std::string> checked_label(std::string_view what, std::string_view text) {
  auto label = normalize_label(text, kLongestLabel);
  if (!label) {
    label.error().detail = fmt::format("the {} {}", what, label.error().detail);
  }
  return label;
}

Access access_of(const db::Row& row) {
  return {.workspace = row.id<WorkspaceId>("workspace_id"),
          .scopes = {.read = row.boolean("can_read"),
                     .write = row.boolean("can_write"),
                     .configure = row.boolean("can_configure")}};
}

Result<IssuedKey> issued(const db::Rows& rows, std::string secret) {
  if (rows.empty()) {
    return fail(Fault::kNotFound, "no_such_workspace", "there is no workspace with that id");
  }
  return IssuedKey{.workspace = rows[0].id<WorkspaceId>("workspace_id"),
                   .id = rows[0].id<KeyId>("key_id"),
                   .secret = std::move(secret)};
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
  AID_LET(checked, checked_label("workspace name", name));
  std::string secret = new_secret();
  AID_LET(rows, database.call("create_workspace", {checked, sha256(secret)}));
  return issued(rows, std::move(secret));
}

Result<std::vector<WorkspaceRecord>> list_workspaces(db::Database& database) {
  AID_LET(rows, database.call("list_workspaces", {}));
  return map(rows, [](const db::Row& row) {
    return WorkspaceRecord{.id = row.id<WorkspaceId>("workspace_id"),
                           .name = row.text("name"),
                           .created_at = row.text("created_at")};
  });
}

Result<IssuedKey> create_key(db::Database& database, const Access& access, std::string_view label) {
  AID_LET(checked, label.empty() ? Result<std::string>() : checked_label("label", label));
  std::string secret = new_secret();
  AID_LET(rows, database.call("create_key", {access.workspace, sha256(secret), checked,
                                             db::Param::array(scope_names(access.scopes))}));
  return issued(rows, std::move(secret));
}

Result<std::vector<KeyRecord>> list_keys(db::Database& database,
                                         std::optional<WorkspaceId> workspace) {
  AID_LET(rows, database.call("list_keys", {workspace}));
  return map(rows, [](const db::Row& row) {
    return KeyRecord{.id = row.id<KeyId>("key_id"),
                     .access = access_of(row),
                     .label = row.text("label"),
                     .created_at = row.text("created_at"),
                     .revoked_at = row.optional_text("revoked_at")};
  });
}

Result<std::string> revoke_key(db::Database& database, KeyId key) {
  AID_LET(rows, database.call("revoke_key", {key}));
  if (rows.empty()) {
    return fail(Fault::kNotFound, "no_such_key", "there is no key with that id");
  }
  return rows[0].text("revoked_at");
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
