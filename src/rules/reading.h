#pragma once

#include "metadata/values.h"
#include "rules/pattern.h"
#include "rules/rule.h"

namespace aid::rules {

// What the parts of one rule share while it is read.
struct Reading {
  metadata::Vocabulary& vocabulary;
  Naming naming;
  Rule rule;
  // The type that the document has at this point of the rule, if the rule says.
  std::optional<metadata::Term> type;
  // Of the condition.
  std::optional<Pattern> pattern;

  // How the tidy definition refers to a term.
  [[nodiscard]] std::string refer(const metadata::Term& term) {
    rule.uses.push_back(term.id);
    return naming == Naming::kById ? term.id.text() : term.name;
  }
  [[nodiscard]] json::Value refer(const metadata::FieldValue& value) {
    return value.term ? json::Value(refer(*value.term)) : value.shown;
  }

  [[nodiscard]] Result<metadata::Term> field_named(const json::Input& place,
                                                   std::string_view name) const;
  [[nodiscard]] Result<> require_text(const json::Input& place) const;
};

// Each adds to the rule, and returns its part of the tidy definition.
[[nodiscard]] Result<json::Object> read_conditions(const json::Input& when, Reading& reading);
[[nodiscard]] Result<json::Object> read_step(const json::Input& step, Reading& reading);
[[nodiscard]] Result<json::Value> read_rename(const json::Input& input, Reading& reading);

}  // namespace aid::rules
