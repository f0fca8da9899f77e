#pragma once

#include <functional>
#include <string>
#include <vector>

#include "metadata/vocabulary.h"
#include "rules/subject.h"

namespace aid::rules {

using RuleId = Id<struct RuleTag>;

inline constexpr std::string_view kOnClean = "document_version.clean";
inline constexpr std::string_view kOnText = "document_version.text_extracted";

struct Condition {
  // Its member of "when".
  std::string name;
  std::function<bool(const Subject&)> holds;
};

// Gives the change that it would make, for the command apply_change. With a "reason", it cannot.
using Step = std::function<json::Object(const Subject&)>;

struct Rule {
  RuleId id;
  std::string on;
  // The cheap ones first.
  std::vector<Condition> conditions;
  std::vector<Step> steps;
  // The definition in its tidy form.
  json::Object written;
  std::vector<metadata::TermId> uses;
};

// Whether a tidy definition refers to terms by id, which a rename cannot break, or by name.
enum class Naming : std::uint8_t { kById, kByName };

// Takes either naming. A refusal is kInvalid, and names the place.
[[nodiscard]] Result<Rule> read_rule(RuleId id, const json::Input& definition,
                                     metadata::Vocabulary& vocabulary, Naming naming);

}  // namespace aid::rules
