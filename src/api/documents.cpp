#include <fmt/format.h>

#include <algorithm>

#include "api/problems.h"
#include "api/routes.h"
#include "api/versions.h"
#include "base/encoding.h"
#include "base/text.h"

namespace aid::api {
namespace {

constexpr std::string_view kDefaultPageSize = "50";
constexpr std::uint64_t kLargestPage = 1000;

json::Object summary_of(const documents::Document& document) {
  const documents::Version& latest = document.versions.back();
  return {{"document_id", latest.document.text()},     {"name", latest.name},
          {"security_status", latest.security_status}, {"revision", document.revision},
          {"created_at", document.created_at},         {"latest_version", to_json(latest)}};
}

Result<documents::PageRequest> page_requested(const http::Request& request) {
  const auto invalid = [](std::string why) { return refuse("invalid_parameter", std::move(why)); };
  // Ignoring a filter would pass off every document as a hit. "_" is jQuery's cache buster.
  for (std::vector<std::string_view> unused{"security_status", "q", "limit", "cursor", "_"};
       const auto& [name, value] : request.parameters) {
    if (std::erase(unused, name) == 0) {
      return invalid(fmt::format("{} is repeated, or is none of security_status, limit and cursor.",
                                 percent_encode(name.substr(0, 40))));
    }
  }
  if (request.parameter("q")) {
    return invalid("q is not supported: this version of AID has no text search.");
  }
  const auto limit =
      parse_unsigned(request.parameter("limit").value_or(std::string(kDefaultPageSize)));
  if (!limit || *limit == 0 || *limit > kLargestPage) {
    return invalid(fmt::format("limit is a number from 1 to {}.", kLargestPage));
  }
  documents::PageRequest page{.security_status = request.parameter("security_status"),
                              .limit = *limit};
  if (page.security_status &&
      std::ranges::count(documents::kSecurityStatuses, *page.security_status) == 0) {
    return invalid(fmt::format("security_status is one of {}.",
                               fmt::join(documents::kSecurityStatuses, ", ")));
  }
  if (const auto cursor = request.parameter("cursor")) {
    page.before = DocumentId::parse(*cursor);
    if (!page.before) {
      return invalid("cursor is the next_cursor of an earlier page.");
    }
  }
  return page;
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
  call.respond(http::json_response(200, body));
  return {};
}

Result<> list_documents(const Call& call) {
  AID_LET(request, page_requested(call.request()));
  AID_LET(page, documents::list_documents(call.service.database, call.workspace, request));
  json::Array items;
  for (const documents::Document& document : page.documents) {
    items.push_back(summary_of(document));
  }
  json::Value cursor;
  if (page.has_more) {
    cursor = page.documents.back().versions.back().document.text();
  }
  call.respond(http::json_response(200, {{"items", items}, {"next_cursor", cursor}}));
  return {};
}

}  // namespace aid::api
