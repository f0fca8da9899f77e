#include "rules/rule_book.h"

#include "documents/outcome.h"

namespace aid::rules {
namespace {

constexpr std::string_view kInvalidRule = "invalid_rule";

Result<> save(db::Database& database, WorkspaceId workspace, RuleId id, bool is_new,
              const json::Value& definition, KeyId by) {
  const auto read = [&](metadata::Vocabulary& vocabulary) {
    return read_rule(id, json::Input(definition, kInvalidRule), vocabulary, Naming::kById);
  };
  AID_LET(rule, metadata::understand_with_tags(database, workspace, definition, read));
  return documents::outcome_of(database.call(
      "save_rule",
      {workspace, id, is_new, json::serialize(rule.written), db::Param::array(rule.uses), by}));
}

}  // namespace

Result<json::Array> read_rules(db::Database& database, WorkspaceId workspace,
                               std::optional<RuleId> id) {
  AID_LET(rows, database.call("read_rules", {workspace, id}));
  json::Array rules;
  for (const db::Row& row : rows) {
    auto vocabulary = metadata::Vocabulary::of_row(row);
    const json::Value stored = json::parse_object(row.text("definition")).value_or(json::Object());
    const auto rule = read_rule(row.id<RuleId>("rule_id"), json::Input(stored, kInvalidRule),
                                vocabulary, Naming::kByName);
    // A rule that cannot be read must still be listed, so that it can be corrected or deleted.
    const json::Object& written = rule ? rule->written : stored.get_object();
    json::Object shown{{"rule_id", row.text("rule_id")}};
    shown.insert(written.begin(), written.end());
    shown["created_at"] = row.text("created_at");
    rules.push_back(std::move(shown));
  }
  return rules;
}

Result<json::Object> read_saved_rule(db::Database& database, WorkspaceId workspace, RuleId id) {
  AID_LET(rules, read_rules(database, workspace, id));
  if (rules.empty()) {
    return documents::not_found();
  }
  return rules.front().as_object();
}

Result<> create_rule(db::Database& database, WorkspaceId workspace, RuleId id,
                     const json::Value& definition, KeyId by) {
  return save(database, workspace, id, true, definition, by);
}

Result<> change_rule(db::Database& database, WorkspaceId workspace, RuleId id,
                     const json::Object& changes, KeyId by) {
  AID_LET(definition, read_saved_rule(database, workspace, id));
  for (const auto& change : changes) {
    definition[change.key()] = change.value();
  }
  return save(database, workspace, id, false, definition, by);
}

Result<> delete_rule(db::Database& database, WorkspaceId workspace, RuleId id, KeyId by) {
  return documents::outcome_of(
      database.call("save_rule", {workspace, id, false, std::nullopt, "{}", by}));
}

}  // namespace aid::rules
