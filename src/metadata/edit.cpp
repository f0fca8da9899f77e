#include "metadata/edit.h"

#include "documents/catalog.h"
#include "documents/file_name.h"
#include "documents/outcome.h"
#include "metadata/values.h"

namespace aid::metadata {
namespace {

constexpr std::size_t kMostTags = 100;

class Edit {
 public:
  explicit Edit(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  Result<json::Array> read(const json::Input& input, std::string_view current_type) {
    AID_TRY(input.only({"name", "type", "assignee", "tags", "fields", "legal_hold"}));
    AID_TRY(read_name(input["name"]));
    AID_LET(type, read_term(input["type"], "set_type", "type"));
    AID_TRY(read_term(input["assignee"], "assign", "person"));
    AID_TRY(read_tags(input["tags"]));
    AID_TRY(read_fields(input["fields"], input["type"].is_present()
                                             ? type
                                             : vocabulary_.find("type", current_type)));
    return changes_;
  }

 private:
  Result<> read_name(const json::Input& input) {
    if (input.is_present()) {
      AID_LET(name, input.label(documents::kLongestFileName));
      if (documents::normalize_file_name(name) != name) {
        return input.refuse("must be a file's name, without a slash or a backslash");
      }
      changes_.push_back(json::Object{{"action", "rename"}, {"value", name}});
    }
    return {};
  }

  Result<std::optional<Term>> read_term(const json::Input& input, std::string_view action,
                                        std::string_view kind) {
    std::optional<Term> term;
    if (!input.is_null()) {
      AID_LET(named, vocabulary_.resolve(input, kind));
      term = named;
    }
    if (input.is_present()) {
      changes_.push_back(change_of(action, term));
    }
    return term;
  }

  Result<> read_tags(const json::Input& input) {
    if (!input.is_present()) {
      return {};
    }
    AID_LET(items, input.is_null() ? std::vector<json::Input>() : input.list(kMostTags));
    json::Array kept;
    for (const json::Input& item : items) {
      AID_LET(tag, vocabulary_.resolve(item, "tag"));
      kept.emplace_back(tag.id.text());
      changes_.push_back(change_of("add_tag", tag));
    }
    changes_.push_back(json::Object{{"action", "keep_tags"}, {"term_ids", kept}});
    return {};
  }

  Result<> read_fields(const json::Input& input, const std::optional<Term>& type) {
    if (!input.is_present()) {
      return {};
    }
    if (!input.value().is_object()) {
      return input.refuse("must be an object with a member for each field to set");
    }
    for (const auto& member : input.value().get_object()) {
      const json::Input given = input[member.key()];
      const auto field = type ? vocabulary_.find("field", member.key(), type->id) : std::nullopt;
      if (!field) {
        return given.refuse(type ? "is no field of \"" + type->name + '"'
                                 : "cannot be set, because the document has no type");
      }
      AID_LET(value, read_value(given, *field, vocabulary_));
      changes_.push_back(field_change(*field, value));
    }
    return {};
  }

  Vocabulary& vocabulary_;
  json::Array changes_;
};

}  // namespace

Result<> edit_document(db::Database& database, WorkspaceId workspace, DocumentId id,
                       const json::Object& request,
                       const std::optional<std::vector<std::int64_t>>& revisions, KeyId by) {
  AID_LET(document, documents::read_document(database, workspace, id, 1));
  if (!document) {
    return documents::not_found();
  }
  const std::string_view type = json::string_at(document->metadata, "type");
  const json::Value body(request);
  std::optional<bool> legal_hold;
  if (const json::Input whole(body, "invalid_body"); whole["legal_hold"].is_present()) {
    AID_LET(is_held, whole["legal_hold"].flag());
    legal_hold = is_held;
  }
  const auto read = [&](Vocabulary& vocabulary) {
    return Edit(vocabulary).read(json::Input(body, "invalid_body"), type);
  };
  // A request that was written for another revision may make no sense for this one.
  const bool is_stale = revisions && std::ranges::count(*revisions, document->revision) == 0;
  AID_LET(changes, is_stale
                       ? json::Array()
                       : understand_with_tags(database, workspace, json::Array{body, type}, read));
  const std::vector<std::int64_t> expected =
      is_stale ? std::vector<std::int64_t>() : revisions.value_or(std::vector<std::int64_t>());
  return documents::outcome_of(database.call(
      "change_document", {workspace, id, revisions ? db::Param::array(expected) : std::nullopt,
                          json::serialize(changes), legal_hold, by}));
}

}  // namespace aid::metadata
