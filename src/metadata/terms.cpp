#include "metadata/terms.h"

#include <map>
#include <set>

#include "base/unicode.h"
#include "documents/outcome.h"

// NOLINTBEGIN(misc-no-recursion): a type has fields, a field has choices, and there it ends.
namespace aid::metadata {
namespace {

constexpr std::size_t kMostFields = 100;
constexpr std::size_t kMostChoices = 500;

json::Object to_json(const Term& term, const Vocabulary& vocabulary) {
  json::Object object{{term.kind + "_id", term.id.text()}, {"name", term.name}};
  if (term.kind == "field") {
    object["type"] = term.value_kind;
  }
  if (term.kind == "type" || term.value_kind == "choice") {
    json::Array& parts = object[term.kind == "type" ? "fields" : "choices"].emplace_array();
    for (const Term& part : vocabulary.parts_of(term.id)) {
      parts.push_back(to_json(part, vocabulary));
    }
  }
  return object;
}

const std::vector<std::string_view>& members_of(const std::string& kind) {
  static const std::map<std::string, std::vector<std::string_view>> kMembers{
      {"type", {"type_id", "name", "fields"}},
      {"field", {"field_id", "name", "type", "choices"}},
      {"choice", {"choice_id", "name"}},
      {"person", {"person_id", "name"}},
      {"tag", {"tag_id", "name"}}};
  return kMembers.at(kind);
}

// What a request makes of a term and its parts.
class Revision {
 public:
  explicit Revision(const Vocabulary& before) : before_(before) {}

  std::vector<Term> terms;
  std::vector<TermId> removed;

  Result<> take(const json::Input& input, Term term) {
    // A choice may be just its name.
    const bool is_bare = term.kind == "choice" && input.value().is_string();
    if (!is_bare) {
      AID_TRY(input.only(members_of(term.kind)));
    }
    if (const json::Input name = is_bare ? input : input["name"];
        term.is_new || name.is_present()) {
      AID_LET(label, name.label(kLongestTermName));
      term.name = std::move(label);
    }
    if (term.kind == "field" && (term.is_new || input["type"].is_present())) {
      AID_LET(kind, input["type"].one_of({"text", "number", "date", "choice", "person"}));
      if (!term.is_new && kind != term.value_kind) {
        return input["type"].refuse("cannot change: add another field instead");
      }
      term.value_kind = std::move(kind);
    }
    terms.push_back(term);
    if (input["choices"].is_present() && term.value_kind != "choice") {
      return input["choices"].refuse("is only for a field of the type \"choice\"");
    }
    const json::Input parts = input[term.kind == "type" ? "fields" : "choices"];
    const bool needs_parts = term.is_new && term.value_kind == "choice";
    return parts.is_present() || needs_parts ? take_parts(parts, term) : Result<>();
  }

 private:
  Result<> take_parts(const json::Input& input, const Term& parent) {
    const std::string kind = parent.kind == "type" ? "field" : "choice";
    AID_LET(items, input.list(kind == "field" ? kMostFields : kMostChoices));
    std::set<TermId> kept;
    std::set<std::string> names;
    // A name that a rename frees is not the old part's any more.
    for (const json::Input& item : items) {
      if (const json::Input id = item[kind + "_id"]; id.is_present()) {
        const auto old = before_.find(kind, id.label(kLongestTermName).value_or(""), parent.id);
        if (!old || !kept.insert(old->id).second) {
          return id.refuse(old ? "is repeated" : "is not the id of one that is there");
        }
      }
    }
    for (const json::Input& item : items) {
      const json::Input id = item[kind + "_id"];
      const json::Input name = item.value().is_string() ? item : item["name"];
      const auto old = before_.find(
          kind, (id.is_present() ? id : name).label(kLongestTermName).value_or(""), parent.id);
      const std::size_t place = terms.size();
      AID_TRY(take(
          item,
          old && (id.is_present() || kept.insert(old->id).second)
              ? *old
              : Term{.id = TermId::generate(), .kind = kind, .parent = parent.id, .is_new = true}));
      if (!names.insert(name_key(terms[place].name)).second) {
        return name.refuse("is repeated");
      }
    }
    for (const Term& old : before_.parts_of(parent.id)) {
      if (!kept.contains(old.id)) {
        removed.push_back(old.id);
      }
    }
    return {};
  }

  const Vocabulary& before_;
};

Result<Term> term_at(const Vocabulary& vocabulary, const TermRef& ref) {
  auto term = vocabulary.find(ref.kind, ref.id.text());
  if (!term || term->id != ref.id) {
    return documents::not_found();
  }
  return std::move(*term);
}

}  // namespace

Result<json::Object> read_term(db::Database& database, const TermRef& ref) {
  AID_LET(vocabulary, find_terms(database, ref.workspace, json::Value(ref.id.text())));
  AID_LET(term, term_at(vocabulary, ref));
  return to_json(term, vocabulary);
}

Result<json::Array> list_terms(db::Database& database, WorkspaceId workspace, std::string_view kind,
                               std::string_view after, std::size_t limit) {
  AID_LET(rows, database.call("list_terms", {workspace, kind, name_key(after), limit}));
  const Vocabulary vocabulary = Vocabulary::of_row(rows.at(0));
  json::Array items;
  for (const Term& term : vocabulary.parts_of(std::nullopt)) {
    items.push_back(to_json(term, vocabulary));
  }
  return items;
}

Result<> write_term(db::Database& database, const TermRef& ref, bool is_new,
                    const json::Value& request) {
  AID_LET(before, find_terms(database, ref.workspace, json::Value(ref.id.text())));
  AID_LET(term, is_new ? Term({.id = ref.id, .kind = std::string(ref.kind), .is_new = true})
                       : term_at(before, ref));
  Revision revision(before);
  AID_TRY(revision.take(json::Input(request, "invalid_body"), term));
  return save_terms(database, ref.workspace, revision.terms, revision.removed);
}

Result<> delete_term(db::Database& database, const TermRef& ref) {
  AID_TRY(read_term(database, ref));
  return save_terms(database, ref.workspace, {}, {ref.id});
}

}  // namespace aid::metadata
// NOLINTEND(misc-no-recursion)
