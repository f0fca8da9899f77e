#include "documents/outcome.h"

#include <array>

#include "base/log.h"

namespace aid::documents {
namespace {

struct Refusal {
  std::string_view outcome;
  std::string_view code;
  std::string_view detail;
};

constexpr auto kRefusals = std::to_array<Refusal>({
    {"name_taken", "name_taken", "That name is taken. Names are compared without their case."},
    {"too_many", "too_many",
     "A workspace may have 200 rules, 10 webhooks, and 10,000 each of types, people and tags."},
    {"used_by_rule", "in_use", "A rule names what would be removed. Change the rule first."},
    {"used_by_document", "in_use", "A document has what would be removed. Change that first."},
    {"revision_mismatch", "revision_mismatch",
     "The document's revision is not the one in If-Match. Read it again."},
    {"conflict", "conflict", "Something that the request names has just changed. Send it again."},
});

}  // namespace

Result<> outcome_of(const Result<db::Rows>& answer) {
  AID_TRY(answer);
  const std::string outcome = answer->at(0).text("outcome");
  if (outcome == "saved" || outcome == "changed") {
    return {};
  }
  if (outcome == "not_found") {
    return not_found();
  }
  const auto* refusal = std::ranges::find(kRefusals, outcome, &Refusal::outcome);
  ensure(refusal != kRefusals.end(), "a command has a known outcome");
  return fail(Fault::kInvalid, refusal->code, std::string(refusal->detail));
}

Result<json::Array> items_of(const Result<db::Rows>& answer) {
  AID_TRY(answer);
  json::Array items;
  for (const db::Row& row : *answer) {
    items.emplace_back(json::parse_object(row.text("item")).value_or(json::Object()));
  }
  return items;
}

}  // namespace aid::documents
