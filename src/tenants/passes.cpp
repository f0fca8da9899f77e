#include "tenants/passes.h"

#include "base/encoding.h"

namespace aid::tenants {

Result<std::optional<IssuedPass>> issue_pass(db::Database& database, WorkspaceId workspace,
                                             KeyId key, Duration lifetime,
                                             const json::Object& terms) {
  const std::string token = to_hex(random_bytes(32));
  AID_LET(rows, database.call("issue_pass",
                              {workspace, key, sha256(token), lifetime, json::serialize(terms)}));
  if (rows.empty()) {
    return std::nullopt;
  }
  return IssuedPass{.token = token, .expires_at = rows[0].text("expires_at")};
}

Result<std::optional<Pass>> present_pass(db::Database& database, std::string_view token,
                                         std::string_view purpose) {
  const Digest digest = sha256(token);
  AID_LET(rows, database.call("present_pass", {digest, purpose}));
  if (rows.empty()) {
    return std::nullopt;
  }
  const db::Row& row = rows[0];
  return Pass{.token_sha256 = digest,
              .workspace = row.id<WorkspaceId>("workspace_id"),
              .key = row.id<KeyId>("key_id"),
              .has_expired = row.boolean("has_expired"),
              .has_quota = row.boolean("has_quota"),
              .version = VersionId::parse(row.text("version_id")),
              .document = DocumentId::parse(row.text("document_id")),
              .reference = row.optional_text("reference"),
              .max_size = row.is_null("max_size")
                              ? UINT64_MAX
                              : static_cast<std::uint64_t>(row.integer("max_size")),
              .allowed_origins = json::parse_array(row.text("allowed_origins"))};
}

}  // namespace aid::tenants
