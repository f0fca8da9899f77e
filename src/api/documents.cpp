#include <fmt/format.h>

#include <algorithm>

#include "api/json_body.h"
#include "api/parameters.h"
#include "api/problems.h"
#include "api/routes.h"
#include "base/encoding.h"
#include "base/text.h"
#include "documents/search.h"
#include "metadata/edit.h"
#include "metadata/vocabulary.h"
#include "tenants/file_policy.h"

namespace aid::api {
namespace {

constexpr std::size_t kLargestPageOfHits = 100;

json::Object summary_of(const documents::Document& document) {
  const documents::Version& latest = document.versions.back();
  json::Object summary{{"document_id", latest.document.text()},
                       {"name", latest.name},
                       {"reference", json::string_or_null(latest.reference)},
                       {"security_status", latest.security_status},
                       {"revision", document.revision},
                       {"created_at", document.created_at}};
  summary.insert(document.metadata.begin(), document.metadata.end());
  summary["latest_version"] = to_json(latest);
  return summary;
}

Result<json::Array> requested_findings(std::string_view names) {
  json::Array kinds;
  for (const std::string_view name : split(names, ',')) {
    const formats::Findings named = tenants::findings_named(trim(name));
    if (named.empty()) {
      return refuse("invalid_parameter",
                    fmt::format("finding lists some of {}, with commas between.",
                                fmt::join(tenants::names_of_findings(), ", ")));
    }
    for (const std::string_view kind : formats::kFindingNames) {
      if (named.overlaps(tenants::findings_named(kind))) {
        kinds.emplace_back(kind);
      }
    }
  }
  return kinds;
}

// See the command passes_filter.
Result<json::Object> requested_filter(const Call& call) {
  AID_TRY(
      refuse_empty_filters(call.request(), {"reference", "finding", "type", "tag", "assignee"}));
  json::Object filter;
  if (const auto status = call.request().parameter("security_status")) {
    if (std::ranges::count(documents::kSecurityStatuses, *status) == 0) {
      return refuse("invalid_parameter",
                    fmt::format("security_status is one of {}.",
                                fmt::join(documents::kSecurityStatuses, ", ")));
    }
    filter["security_status"] = *status;
  }
  if (const auto names = call.request().parameter("finding")) {
    AID_LET(kinds, requested_findings(*names));
    filter["findings"] = std::move(kinds);
  }
  AID_LET(reference, requested_reference(call.request()));
  if (reference) {
    filter["reference"] = *reference;
  }
  json::Array terms;
  for (const auto& [parameter, kind] :
       {std::pair("tag", "tag"), std::pair("assignee", "person"), std::pair("type", "type")}) {
    if (const auto name = call.request().parameter(parameter)) {
      AID_LET(vocabulary,
              metadata::find_terms(call.service.database, call.workspace, json::Value(*name)));
      // No document has a term that does not exist.
      terms.emplace_back(vocabulary.find(kind, *name).value_or(metadata::Term()).id.text());
    }
  }
  if (!terms.empty()) {
    filter["term_ids"] = terms;
  }
  return filter;
}

Result<> search_documents(const Call& call, std::string_view typed, const json::Object& filter) {
  AID_LET(query, documents::Query::parse(typed));
  AID_LET(limit, requested_limit(call.request(), kLargestPageOfHits));
  const auto offset = parse_unsigned(call.request().parameter("cursor").value_or("0"));
  if (!offset || *offset > INT16_MAX) {
    return refuse("invalid_parameter",
                  "cursor is the next_cursor of an earlier page of this search.");
  }
  AID_LET(hits, documents::search(call.service.database, call.workspace, query, filter, *offset,
                                  limit + 1));
  json::Array items;
  for (const documents::Hit& hit : std::span(hits).first(std::min(limit, hits.size()))) {
    json::Array highlights;
    for (const auto& [from, to] : hit.snippet.highlights) {
      highlights.push_back(json::Array{from, to});
    }
    json::Object item = summary_of(hit.document);
    item["match"] = {{"version_id", hit.version.text()},
                     {"rank", hit.rank},
                     {"snippet", hit.snippet.text},
                     {"highlights", highlights}};
    items.push_back(std::move(item));
  }
  const json::Value cursor =
      hits.size() > limit ? json::Value(std::to_string(*offset + limit)) : json::Value();
  call.respond(http::json_response(200, {{"items", items}, {"next_cursor", cursor}}));
  return {};
}

// Proxies that compress mark an ETag as weak, and people leave the quotes out.
std::optional<std::vector<std::int64_t>> expected_revisions(const http::Request& request) {
  const auto header = request.header("if-match");
  if (!header || trim(*header) == "*") {
    return std::nullopt;
  }
  std::vector<std::int64_t> revisions;
  for (const std::string_view tag : split(*header, ',')) {
    const auto revision =
        parse_unsigned(replace_all(replace_all(std::string(trim(tag)), "W/", ""), "\"", ""));
    if (revision && *revision <= INT64_MAX) {
      revisions.push_back(static_cast<std::int64_t>(*revision));
    }
  }
  return revisions;
}

}  // namespace

Result<> get_document(const Call& call) {
  AID_LET(document, documents::read_document(call.service.database, call.workspace, call.document(),
                                             documents::kMostVersionsShown));
  if (!document) {
    return not_found();
  }
  json::Object body = summary_of(*document);
  json::Array& versions = body["versions"].emplace_array();
  for (const documents::Version& version : document->versions) {
    versions.push_back(to_json(version));
  }
  call.respond(
      http::json_response(200, body).with("ETag", fmt::format("\"{}\"", document->revision)));
  return {};
}

Result<> patch_document(const Call& call) {
  return with_json_body(call, [call](const json::Value& body) -> Result<> {
    AID_TRY(metadata::edit_document(call.service.database, call.workspace, call.document(),
                                    body.as_object(), expected_revisions(call.request())));
    return get_document(call);
  });
}

Result<> delete_document(const Call& call) {
  const auto revisions = expected_revisions(call.request());
  const auto deleted = documents::outcome_of(call.service.database.call(
      "delete_document",
      {call.workspace, call.document(), revisions ? db::Param::array(*revisions) : std::nullopt,
       to_hex(random_bytes(16))}));
  call.service.outbox_hints.wake();
  return call.answer(deleted);
}

Result<> get_erasure(const Call& call) {
  AID_LET(items, documents::items_of(call.service.database.call(
                     "read_erasure", {call.workspace, call.document()})));
  return items.empty() ? not_found() : call.answer(200, items.front().as_object());
}

Result<> list_documents(const Call& call) {
  const http::Request& request = call.request();
  AID_LET(filter, requested_filter(call));
  if (const std::string typed = request.parameter("q").value_or(""); !trim(typed).empty()) {
    return search_documents(call, typed, filter);
  }
  AID_LET(limit, requested_limit(request));
  AID_LET(cursor, requested_id(request, "cursor"));
  AID_LET(page, documents::list_documents(call.service.database, call.workspace, filter,
                                          DocumentId::parse(cursor.value_or("")), limit + 1));
  json::Array items;
  for (const documents::Document& document : page) {
    items.push_back(summary_of(document));
  }
  respond_with_page(call, std::move(items), limit, "document_id");
  return {};
}

}  // namespace aid::api
