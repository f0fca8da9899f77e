#include "consumers/automation/automation_consumer.h"

#include "rules/plan.h"

namespace aid::automation {
namespace {

Result<std::vector<rules::Rule>> rules_in(const json::Object& payload) {
  metadata::Vocabulary vocabulary(json::array_at(payload, "terms"));
  std::vector<rules::Rule> rules;
  for (const json::Value& item : json::array_at(payload, "rules")) {
    const std::string id(json::string_at(item.as_object(), "rule_id"));
    auto rule =
        rules::read_rule(rules::RuleId::parse(id).value_or(rules::RuleId()),
                         json::Input(item, "")["definition"], vocabulary, rules::Naming::kById);
    if (!rule) {
      // Its own detail would quote the tenant's words in the log.
      return fail(Fault::kInternal, "rule_unreadable", "rule " + id);
    }
    rules.push_back(std::move(*rule));
  }
  return rules;
}

}  // namespace

Result<std::string> AutomationConsumer::run(const jobs::Grant& grant) {
  AID_LET(rows, database_.call("fence_subject", {grant.job, grant.token}));
  if (rows.empty() || rows[0].is_null("payload")) {
    return fail(Fault::kDenied, "gate_closed");
  }
  const std::string bytes = rows[0].text("payload");
  // Of the very bytes that the plan is made from, and never of a second read.
  const std::string digest = sha256(bytes).hex();
  auto payload = json::parse_object(bytes);
  if (!payload || digest != rows[0].text("digest")) {
    return fail(Fault::kInternal, "payload_damaged");
  }
  AID_LET(rules, rules_in(*payload));
  return json::serialize(
      json::Object{{"revision", rows[0].integer("revision")},
                   {"digest", digest},
                   {"runs", rules::plan(rules, rules::Subject(std::move(*payload)))}});
}

}  // namespace aid::automation
