#include "api/gate.h"
#include "api/json_body.h"
#include "api/parameters.h"
#include "api/problems.h"
#include "api/routes.h"
#include "rules/plan.h"
#include "rules/rule_book.h"

namespace aid::api {
namespace {

rules::RuleId rule_of(const Call& call) {
  return {call.id.value_or(Uuid::generate())};
}

Result<> answer_dry_run(const Call& call, const json::Value& body) {
  db::Database& database = call.service.database;
  const json::Input input(body, "invalid_rule");
  AID_TRY(call.id ? input.only({"document_id"}) : input.only({"document_id", "rule"}));
  const auto document = DocumentId::parse(json::string_at(body.as_object(), "document_id"));
  if (!document) {
    return input["document_id"].refuse("must be the id of a document");
  }
  AID_LET(saved, call.id ? rules::read_saved_rule(database, call.workspace, rule_of(call))
                         : json::Object());
  const json::Value stored(saved);
  const json::Input definition = call.id ? json::Input(stored, "invalid_rule") : input["rule"];
  AID_LET(vocabulary, metadata::find_terms(database, call.workspace, definition.value()));
  AID_LET(rule, rules::read_rule({}, definition, vocabulary, rules::Naming::kByName));

  AID_LET(rows, database.call("read_subject", {call.workspace, document, rule.on}));
  if (rows.empty()) {
    return not_found();
  }
  auto payload = json::parse_object(rows[0].text("payload"));
  if (!payload) {
    call.respond(refusal(documents::Withheld::of_row(rows[0])));
  } else if (rule.on == rules::kOnText && payload->at("text").is_null()) {
    call.respond(http::problem(409, "text_pending",
                               "The rule is on text, and the document's latest version has none."));
  } else {
    call.respond(
        http::json_response(200, rules::dry_run(rule, rules::Subject(std::move(*payload)))));
  }
  return {};
}

}  // namespace

Result<> list_rules(const Call& call) {
  AID_LET(items, rules::read_rules(call.service.database, call.workspace, std::nullopt));
  call.respond(http::page_response(std::move(items), SIZE_MAX, "rule_id"));
  return {};
}

Result<> get_rule(const Call& call) {
  return call.answer(200,
                     rules::read_saved_rule(call.service.database, call.workspace, rule_of(call)));
}

Result<> write_rule(const Call& call) {
  return with_json_body(call, [call](const json::Value& body) -> Result<> {
    db::Database& database = call.service.database;
    const rules::RuleId id = rule_of(call);
    AID_TRY(call.id ? rules::change_rule(database, call.workspace, id, body.as_object(), call.key)
                    : rules::create_rule(database, call.workspace, id, body, call.key));
    return call.answer(call.id ? 200 : 201, rules::read_saved_rule(database, call.workspace, id));
  });
}

Result<> delete_rule(const Call& call) {
  return call.answer(
      rules::delete_rule(call.service.database, call.workspace, rule_of(call), call.key));
}

Result<> dry_run_rule(const Call& call) {
  return with_json_body(call, [call](const json::Value& body) -> Result<> {
    call.service.dry_runs.post([call, body] {
      if (const auto answered = answer_dry_run(call, body); !answered) {
        call.respond(problem_for(answered.error()));
      }
    });
    return {};
  });
}

Result<> list_runs(const Call& call) {
  const http::Request& request = call.request();
  AID_TRY(refuse_empty_filters(request, {"document_id", "rule_id"}));
  AID_LET(document, requested_id(request, "document_id"));
  AID_LET(rule, requested_id(request, "rule_id"));
  AID_LET(cursor, requested_id(request, "cursor"));
  AID_LET(limit, requested_limit(request));
  AID_LET(items, documents::items_of(call.service.database.call(
                     "list_runs", {call.workspace, document, rule, cursor, limit + 1})));
  call.respond(http::page_response(std::move(items), limit, "run_id"));
  return {};
}

}  // namespace aid::api
