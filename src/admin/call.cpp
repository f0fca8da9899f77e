#include "admin/call.h"

#include <map>

#include "api/parameters.h"
#include "api/problems.h"
#include "base/log.h"
#include "base/text.h"
#include "http/routing.h"

namespace aid::admin {
namespace {

struct Wording {
  int status = 0;
  std::string_view problem;
  // The member of the body that the fault's detail is about.
  std::string_view member;
};

// The operations layer words its faults for a line that starts with a command's name.
std::string as_sentence(std::string_view member, std::string_view detail) {
  return member.empty() ? to_upper(detail.substr(0, 1)).append(detail.substr(1)) + '.'
                        : std::string(member).append(" ").append(detail) + '.';
}

}  // namespace

http::Response problem_for(const Error& error) {
  static const std::map<std::string_view, Wording> kOfOperations{
      {"no_such_workspace", {404, "not_found"}},
      {"no_such_key", {404, "not_found"}},
      {"no_such_version", {404, "not_found"}},
      {"name_taken", {409, "name_taken"}},
      {"legal_hold", {409, "legal_hold"}},
      {"version_released", {409, "not_rescannable"}},
      {"not_rescannable", {409, "not_rescannable"}},
      {"invalid_since", {400, kInvalidBody, "since"}},
      {"invalid_until", {400, kInvalidBody, "until"}},
      {"unknown_reason", {400, kInvalidBody, "reason"}},
  };
  const auto known = kOfOperations.find(error.code);
  if (known == kOfOperations.end()) {
    return api::problem_for(error);
  }
  const auto& [status, problem, member] = known->second;
  return http::problem(status, problem, as_sentence(member, error.detail));
}

void Call::respond(http::Response response) const {
  if (const std::string& method = request().method; method != "GET" && method != "HEAD") {
    log::info("admin_request",
              {{"method", method},
               {"route", pattern},
               {"status", response.status},
               {"admin_key_id", admin_key},
               {"workspace_id", workspace == WorkspaceId() ? "" : workspace.text()}});
  }
  exchange->respond(std::move(response));
}

void Call::refuse(const Error& error) const {
  respond(problem_for(error));
}

Result<> Call::answer(int status, const Result<json::Object>& body) const {
  AID_TRY(body);
  respond(http::json_response(status, *body));
  return {};
}

Result<> Call::with_body(http::Body body,
                         Result<> (*then)(const Call&, const json::Input& members)) const {
  http::with_json_body(
      exchange, body,
      [call = *this, then](const json::Value& value) {
        return then(call, json::Input(value, kInvalidBody));
      },
      [call = *this](const Error& error) { call.refuse(error); });
  return {};
}

Result<tenants::Page> Call::page() const {
  AID_LET(limit, api::requested_limit(request()));
  AID_LET(cursor, api::requested_id(request(), "cursor"));
  return tenants::Page{.after = cursor, .limit = limit + 1};
}

void Call::respond_with_page(json::Array items, const tenants::Page& page,
                             std::string_view id_member) const {
  respond(http::page_response(std::move(items), page.limit.value_or(SIZE_MAX) - 1, id_member));
}

}  // namespace aid::admin
