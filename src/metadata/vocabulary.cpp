#include "metadata/vocabulary.h"

#include <fmt/core.h>

#include "base/unicode.h"
#include "documents/outcome.h"

namespace aid::metadata {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth.
void collect(const json::Value& value, std::vector<TermId>& ids, std::vector<std::string>& keys) {
  if (value.is_string()) {
    keys.push_back(name_key(value.get_string()));
    if (const auto id = TermId::parse(keys.back())) {
      ids.push_back(*id);
    }
  } else if (value.is_array()) {
    for (const json::Value& item : value.get_array()) {
      collect(item, ids, keys);
    }
  } else if (value.is_object()) {
    for (const auto& member : value.get_object()) {
      collect(member.value(), ids, keys);
    }
  }
}

}  // namespace

Vocabulary::Vocabulary(const json::Array& described) {
  for (const json::Value& item : described) {
    const auto text = [&](std::string_view name) {
      return std::string(json::string_at(item.as_object(), name));
    };
    terms_.push_back({.id = TermId::parse(text("term_id")).value_or(TermId()),
                      .kind = text("kind"),
                      .name = text("name"),
                      .parent = TermId::parse(text("parent_id")),
                      .value_kind = text("value_kind")});
    keys_.push_back(name_key(terms_.back().name));
  }
}

Vocabulary Vocabulary::of_row(const db::Row& row) {
  return Vocabulary(json::parse_array(row.text("terms")));
}

std::optional<Term> Vocabulary::find(std::string_view kind, std::string_view id_or_name,
                                     std::optional<TermId> parent) const {
  const std::string key = name_key(id_or_name);
  const auto id = TermId::parse(key);
  std::optional<Term> by_name;
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    if (const Term& term = terms_[i]; term.kind == kind && term.parent == parent) {
      if (term.id == id) {
        return term;
      }
      if (keys_[i] == key) {
        by_name = term;
      }
    }
  }
  return by_name;
}

Result<Term> Vocabulary::resolve(const json::Input& input, std::string_view kind,
                                 const std::optional<Term>& parent) {
  AID_LET(name, input.label(kLongestTermName));
  if (auto known = find(kind, name, parent ? std::optional(parent->id) : std::nullopt)) {
    return std::move(*known);
  }
  if (kind != "tag") {
    return input.refuse(parent ? fmt::format("names no {} of \"{}\"", kind, parent->name)
                               : fmt::format("names no {} of this workspace", kind));
  }
  keys_.push_back(name_key(name));
  return terms_.emplace_back(
      Term{.id = TermId::generate(), .kind = "tag", .name = std::move(name), .is_new = true});
}

std::vector<Term> Vocabulary::parts_of(std::optional<TermId> parent) const {
  std::vector<Term> parts;
  std::ranges::copy_if(terms_, std::back_inserter(parts),
                       [&](const Term& term) { return term.parent == parent; });
  return parts;
}

std::vector<Term> Vocabulary::new_tags() const {
  std::vector<Term> tags;
  std::ranges::copy_if(terms_, std::back_inserter(tags), &Term::is_new);
  return tags;
}

Result<Vocabulary> find_terms(db::Database& database, WorkspaceId workspace,
                              const json::Value& mentions) {
  std::vector<TermId> ids;
  std::vector<std::string> keys;
  collect(mentions, ids, keys);
  AID_LET(rows,
          database.call("find_terms", {workspace, db::Param::array(ids), db::Param::array(keys)}));
  return Vocabulary::of_row(rows.at(0));
}

Result<> save_terms(db::Database& database, WorkspaceId workspace, const std::vector<Term>& terms,
                    const std::vector<TermId>& removed) {
  json::Array stored;
  for (const Term& term : terms) {
    stored.push_back(json::Object{
        {"term_id", term.id.text()},
        {"kind", term.kind},
        {"parent_id", term.parent ? json::Value(term.parent->text()) : json::Value()},
        {"place", term.parent ? stored.size() : 0},
        {"name", term.name},
        {"name_key", name_key(term.name)},
        {"value_kind", term.value_kind.empty() ? json::Value() : json::Value(term.value_kind)},
        {"is_new", term.is_new}});
  }
  return documents::outcome_of(
      database.call("save_terms", {workspace, json::serialize(stored), db::Param::array(removed)}));
}

}  // namespace aid::metadata
