#pragma once

#include "rules/rule.h"

// A workspace's rules as the API takes and gives them. A refusal is kInvalid.
namespace aid::rules {

// One rule, or all in their order.
[[nodiscard]] Result<json::Array> read_rules(db::Database& database, WorkspaceId workspace,
                                             std::optional<RuleId> id);
[[nodiscard]] Result<json::Object> read_saved_rule(db::Database& database, WorkspaceId workspace,
                                                   RuleId id);
[[nodiscard]] Result<> create_rule(db::Database& database, WorkspaceId workspace, RuleId id,
                                   const json::Value& definition, KeyId by);
// Each member of `changes` replaces the rule's own.
[[nodiscard]] Result<> change_rule(db::Database& database, WorkspaceId workspace, RuleId id,
                                   const json::Object& changes, KeyId by);
[[nodiscard]] Result<> delete_rule(db::Database& database, WorkspaceId workspace, RuleId id,
                                   KeyId by);

}  // namespace aid::rules
