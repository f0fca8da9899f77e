#include "api/document_filter.h"

#include <fmt/format.h>

#include "api/parameters.h"
#include "api/problems.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "documents/file_name.h"
#include "metadata/vocabulary.h"
#include "tenants/file_policy.h"

namespace aid::api {
namespace {

Result<> add_verdicts(json::Object& filter, const http::Request& request) {
  AID_LET(statuses, requested_words(request, "security_status", documents::kSecurityStatuses));
  if (!statuses.empty()) {
    filter["security_status"] = json::Array(statuses.begin(), statuses.end());
  }
  AID_LET(names, requested_words(request, "finding", tenants::names_of_findings()));
  json::Array kinds;
  for (const std::string_view kind : formats::kFindingNames) {
    if (std::ranges::any_of(names, [&](const std::string& name) {
          return tenants::findings_named(name).overlaps(tenants::findings_named(kind));
        })) {
      kinds.emplace_back(kind);
    }
  }
  if (!kinds.empty()) {
    filter["findings"] = std::move(kinds);
  }
  return {};
}

Result<> add_own_names(json::Object& filter, const http::Request& request) {
  json::Array references;
  for (const std::string& given : values_of(request, "reference")) {
    AID_LET(reference, checked_reference(given));
    references.emplace_back(reference);
  }
  if (!references.empty()) {
    filter["reference"] = std::move(references);
  }
  if (const auto prefix = request.parameter("name_prefix")) {
    // Not trimmed: "a " is a narrower prefix than "a".
    if (const auto checked = normalize_label(*prefix, documents::kLongestFileName); !checked) {
      return refuse("invalid_parameter", fmt::format("name_prefix {}.", checked.error().detail));
    }
    filter["name_prefix"] = *prefix;
  }
  return {};
}

Result<> add_terms(json::Object& filter, const Call& call) {
  json::Array groups;
  for (const auto& [parameter, kind] :
       {std::pair("tag", "tag"), std::pair("assignee", "person"), std::pair("type", "type")}) {
    const std::vector<std::string> names = values_of(call.request(), parameter);
    if (names.empty()) {
      continue;
    }
    AID_LET(vocabulary, metadata::find_terms(call.service.database, call.workspace,
                                             json::Array(names.begin(), names.end())));
    json::Array& ids = groups.emplace_back(json::Array()).as_array();
    for (const std::string& name : names) {
      // No document has a term that does not exist.
      ids.emplace_back(vocabulary.find(kind, name).value_or(metadata::Term()).id.text());
    }
  }
  if (!groups.empty()) {
    filter["term_ids"] = std::move(groups);
  }
  return {};
}

Result<> add_bounds(json::Object& filter, const Call& call) {
  for (const char* name : {"min_size", "max_size"}) {
    if (const auto given = call.request().parameter(name)) {
      const auto size = parse_size(*given);
      if (!size) {
        return refuse("invalid_parameter",
                      fmt::format("{} is a number of bytes, or a size like 25MiB.", name));
      }
      filter[name] = *size;
    }
  }
  for (const char* name : {"created_after", "created_before"}) {
    AID_LET(time, requested_time(call, name));
    if (time) {
      filter[name] = *time;
    }
  }
  return {};
}

}  // namespace

Result<json::Object> requested_filter(const Call& call) {
  const http::Request& request = call.request();
  AID_TRY(refuse_empty_filters(request,
                               {"reference", "finding", "type", "tag", "assignee", "name_prefix"}));
  json::Object filter;
  AID_TRY(add_verdicts(filter, request));
  AID_TRY(add_own_names(filter, request));
  AID_TRY(add_terms(filter, call));
  AID_TRY(add_bounds(filter, call));
  AID_LET(is_held, requested_flag(request, "legal_hold"));
  if (is_held) {
    filter["legal_hold"] = *is_held;
  }
  return filter;
}

}  // namespace aid::api
