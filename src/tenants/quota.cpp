#include "tenants/quota.h"

#include "base/text.h"

namespace aid::tenants {
namespace {

Quota quota_of(const db::Row& row) {
  const auto max_backlog = parse_unsigned(row.text("max_backlog"));
  return {.max_stored_bytes = parse_unsigned(row.text("max_stored_bytes")),
          .stored_bytes = static_cast<std::uint64_t>(row.integer("stored_bytes")),
          .max_files = parse_unsigned(row.text("max_files")),
          .stored_files = static_cast<std::uint64_t>(row.integer("stored_files")),
          .max_backlog = max_backlog,
          .backlog_is_full =
              max_backlog && std::cmp_greater_equal(row.integer("backlog"), *max_backlog)};
}

}  // namespace

json::Object Usage::to_json() const {
  return {{"stored_bytes", stored_bytes}, {"stored_files", stored_files}};
}

json::Object Quota::to_json() const {
  return {{"max_stored_bytes", json::number_or_null(max_stored_bytes)},
          {"stored_bytes", stored_bytes},
          {"max_files", json::number_or_null(max_files)},
          {"stored_files", stored_files},
          {"max_backlog", json::number_or_null(max_backlog)}};
}

Result<std::optional<Quota>> read_quota(db::Database& database, WorkspaceId workspace) {
  AID_LET(rows, database.call("read_quota", {workspace}));
  return rows.empty() ? std::nullopt : std::optional(quota_of(rows[0]));
}

Result<Usage> read_usage(db::Database& database, WorkspaceId workspace) {
  AID_LET(rows, database.call("read_usage", {workspace}));
  return Usage{.stored_bytes = static_cast<std::uint64_t>(rows.at(0).integer("stored_bytes")),
               .stored_files = static_cast<std::uint64_t>(rows.at(0).integer("stored_files"))};
}

Result<Quota> set_quota(db::Database& database, WorkspaceId workspace, const json::Object& changes,
                        std::optional<KeyId> admin_key) {
  AID_LET(rows, database.call("set_quota", {workspace, json::serialize(changes), admin_key}));
  return quota_of(rows.at(0));
}

}  // namespace aid::tenants
