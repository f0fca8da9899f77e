#include "rules/rule.h"

#include <fmt/core.h>

#include "rules/reading.h"

namespace aid::rules {
namespace {

constexpr std::size_t kLongestName = 200;
constexpr std::size_t kMostSteps = 20;

}  // namespace

Result<metadata::Term> Reading::field_named(const json::Input& place, std::string_view name) const {
  if (!type) {
    return place.refuse("names a field, so the rule needs when.type, or a set_type before it");
  }
  auto field = vocabulary.find("field", name, type->id);
  if (!field) {
    return place.refuse(fmt::format("names no field of \"{}\"", type->name));
  }
  return std::move(*field);
}

Result<> Reading::require_text(const json::Input& place) const {
  if (rule.on != kOnText) {
    return place.refuse(fmt::format(R"(reads the text, so the rule needs "on": "{}")", kOnText));
  }
  return {};
}

Result<Rule> read_rule(RuleId id, const json::Input& definition, metadata::Vocabulary& vocabulary,
                       Naming naming) {
  // The last two are what the API adds, so that a rule can be sent back as it was read.
  AID_TRY(definition.only({"name", "on", "when", "steps", "enabled", "rule_id", "created_at"}));
  AID_LET(name, definition["name"].label(kLongestName));
  AID_LET(on, definition["on"].one_of({kOnClean, kOnText}));
  AID_LET(enabled,
          definition["enabled"].is_null() ? Result<bool>(true) : definition["enabled"].flag());

  Reading reading{.vocabulary = vocabulary, .naming = naming, .rule = {.id = id, .on = on}};
  AID_LET(when, read_conditions(definition["when"], reading));
  AID_LET(items, definition["steps"].list(kMostSteps));
  if (items.empty()) {
    return definition["steps"].refuse("must have at least one step");
  }
  json::Array steps;
  for (const json::Input& item : items) {
    AID_LET(step, read_step(item, reading));
    steps.push_back(std::move(step));
  }
  reading.rule.written = {
      {"name", name}, {"on", on}, {"enabled", enabled}, {"when", when}, {"steps", steps}};
  return std::move(reading.rule);
}

}  // namespace aid::rules
