#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/database.h"
#include "tenants/input.h"

namespace aid::metadata {

using TermId = Id<struct TermTag>;

inline constexpr std::size_t kLongestTermName = 100;

// A document type, one of its fields, one of a field's choices, a person or a tag.
struct Term {
  TermId id;
  std::string kind;
  std::string name;
  std::optional<TermId> parent;
  // Of a field: text, number, date, choice or person.
  std::string value_kind;
  // It is not in the database yet.
  bool is_new = false;
};

// Some of a workspace's terms. A type always comes with its fields and their choices.
class Vocabulary {
 public:
  // From what the command describe_terms gives.
  explicit Vocabulary(const json::Array& described);
  [[nodiscard]] static Vocabulary of_row(const db::Row& row);

  // By its id, or by its name in any case.
  [[nodiscard]] std::optional<Term> find(std::string_view kind, std::string_view id_or_name,
                                         std::optional<TermId> parent = std::nullopt) const;
  // The term that a person has named there. A tag that does not exist yet is added as a new one.
  [[nodiscard]] Result<Term> resolve(const json::Input& input, std::string_view kind,
                                     const std::optional<Term>& parent = std::nullopt);

  // In their order. Without a parent: the types, people and tags.
  [[nodiscard]] std::vector<Term> parts_of(std::optional<TermId> parent) const;
  [[nodiscard]] std::vector<Term> new_tags() const;

 private:
  std::vector<Term> terms_;
  // The name_key of each.
  std::vector<std::string> keys_;
};

// Has every term that any string in `mentions` could name.
[[nodiscard]] Result<Vocabulary> find_terms(db::Database& database, WorkspaceId workspace,
                                            const json::Value& mentions);

// Removes and stores terms together. A refusal is kInvalid.
[[nodiscard]] Result<> save_terms(db::Database& database, WorkspaceId workspace,
                                  const std::vector<Term>& terms,
                                  const std::vector<TermId>& removed = {});

// Has `understand` read a request by the workspace's terms. Tags that it names are created, but
// only if it accepts the request.
template <typename Understand>
[[nodiscard]] auto understand_with_tags(db::Database& database, WorkspaceId workspace,
                                        const json::Value& request, Understand understand)
    -> std::invoke_result_t<Understand, Vocabulary&> {
  constexpr int kMostRounds = 5;
  for (int round = 1;; ++round) {
    AID_LET(vocabulary, find_terms(database, workspace, request));
    AID_LET(understood, understand(vocabulary));
    const std::vector<Term> tags = vocabulary.new_tags();
    const Result<> saved = tags.empty() ? Result<>() : save_terms(database, workspace, tags);
    if (saved) {
      return std::move(understood);
    }
    // Another request has created one of them meanwhile.
    if (saved.error().code != "name_taken" || round == kMostRounds) {
      return std::unexpected(saved.error());
    }
  }
}

}  // namespace aid::metadata
