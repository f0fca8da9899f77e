#include <fmt/format.h>

#include <algorithm>

#include "api/document_filter.h"
#include "api/json_body.h"
#include "api/parameters.h"
#include "api/problems.h"
#include "api/routes.h"
#include "base/encoding.h"
#include "base/text.h"
#include "documents/file_name.h"
#include "documents/search.h"
#include "metadata/edit.h"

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

// A cursor is the last document's id, and then in hex the name or size by which it was sorted. So a
// list goes on in the right place though that document is renamed or deleted.
std::string cursor_behind(const documents::Version& last, std::string_view sort) {
  if (sort.ends_with("created_at")) {
    return last.document.text();
  }
  return last.document.text() + '.' +
         to_hex(sort.ends_with("name") ? last.name : std::to_string(last.size));
}

Result<documents::ListPlace> requested_place(const http::Request& request) {
  documents::ListPlace place{.sort = request.parameter("sort").value_or("-created_at")};
  const std::string field = place.sort.substr(place.sort.starts_with('-') ? 1 : 0);
  if (field != "created_at" && field != "name" && field != "size") {
    return refuse("invalid_parameter",
                  "sort is created_at, name or size, with a minus in front to descend.");
  }
  const auto cursor = request.parameter("cursor");
  if (!cursor) {
    return place;
  }
  const auto [id, encoded] = cut(*cursor, '.');
  const std::string value = from_hex(encoded).value_or("");
  place.last = DocumentId::parse(id);
  place.last_value = unless_empty(value);
  if (!place.last || (field == "created_at" && !encoded.empty()) ||
      (field == "name" && !documents::normalize_file_name(value)) ||
      (field == "size" && parse_unsigned(value).value_or(UINT64_MAX) > INT64_MAX)) {
    return refuse("invalid_parameter",
                  "cursor is the next_cursor of an earlier page with the same sort.");
  }
  return place;
}

Result<> search_documents(const Call& call, std::string_view typed, const json::Object& filter) {
  if (call.request().parameter("sort")) {
    return refuse("invalid_parameter",
                  "A search is in the order of its matches, and takes no sort.");
  }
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
                                    body.as_object(), expected_revisions(call.request()),
                                    call.key));
    return get_document(call);
  });
}

Result<> delete_document(const Call& call) {
  const auto revisions = expected_revisions(call.request());
  const auto deleted = documents::outcome_of(call.service.database.call(
      "delete_document",
      {call.workspace, call.document(), revisions ? db::Param::array(*revisions) : std::nullopt,
       to_hex(random_bytes(16)), call.key}));
  call.service.outbox_hints.wake();
  AID_TRY(deleted);
  call.respond(http::Response{.status = 204}.with(
      "Link", fmt::format("</v1/documents/{}/erasure>; rel=\"monitor\"", call.document().text())));
  return {};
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
  AID_LET(place, requested_place(request));
  AID_LET(page, documents::list_documents(call.service.database, call.workspace, filter, place,
                                          limit + 1));
  json::Array items;
  for (const documents::Document& document : std::span(page).first(std::min(limit, page.size()))) {
    items.push_back(summary_of(document));
  }
  const json::Value cursor =
      page.size() > limit ? json::Value(cursor_behind(page[limit - 1].versions.back(), place.sort))
                          : json::Value();
  return call.answer(200, json::Object{{"items", items}, {"next_cursor", cursor}});
}

}  // namespace aid::api
