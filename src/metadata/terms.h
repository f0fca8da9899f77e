#pragma once

#include "metadata/vocabulary.h"

// Types, people and tags as the API takes and gives them. `kind` says which.
namespace aid::metadata {

struct TermRef {
  WorkspaceId workspace;
  std::string_view kind;
  TermId id;
};

[[nodiscard]] Result<json::Object> read_term(db::Database& database, const TermRef& ref);
// By name, from the one after `after`.
[[nodiscard]] Result<json::Array> list_terms(db::Database& database, WorkspaceId workspace,
                                             std::string_view kind, std::string_view after,
                                             std::size_t limit);
// A list of fields or choices replaces the one before. An item of it is an old one if it has that
// one's id or name.
[[nodiscard]] Result<> write_term(db::Database& database, const TermRef& ref, bool is_new,
                                  const json::Value& request);
[[nodiscard]] Result<> delete_term(db::Database& database, const TermRef& ref);

}  // namespace aid::metadata
