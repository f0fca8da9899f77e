#include "tenants/workspace.h"

#include "api/json_body.h"
#include "api/problems.h"
#include "api/routes.h"
#include "api/upload_terms.h"
#include "tenants/quota.h"

namespace aid::api {
namespace {

Result<> respond_with(const Call& call, const Result<json::Object>& workspace) {
  AID_TRY(workspace);
  AID_LET(quota, tenants::read_quota(call.service.database, call.workspace));
  json::Object body{{"workspace_id", call.workspace.text()}};
  body.insert(workspace->begin(), workspace->end());
  body["quota"] = quota ? json::Value(quota->to_json()) : json::Value();
  AID_LET(usage, tenants::read_usage(call.service.database, call.workspace));
  body["usage"] = usage.to_json();
  // The request itself may have changed the workspace's own limit.
  const SizeLimit limit =
      size_limit_of(call.service, json::integer_at(body, "max_upload_size").value_or(INT64_MAX));
  const bool is_known = limit.refusal.error().fault == Fault::kInvalid;
  body["largest_upload"] = is_known ? json::Value(limit.bytes) : json::Value();
  return call.answer(200, body);
}

}  // namespace

Result<> get_workspace(const Call& call) {
  return respond_with(call, tenants::read_workspace(call.service.database, call.workspace));
}

Result<> require_passwords_accepted(const json::Object& workspace) {
  if (!json::flag_at(workspace, "accept_passwords")) {
    return refuse("passwords_not_accepted",
                  "This workspace takes no passwords: see its accept_passwords.");
  }
  return {};
}

Result<> require_password_key(const Call& call) {
  if (call.service.options.password_key.empty()) {
    return refuse("passwords_not_accepted",
                  "This server takes no passwords until its operator sets AID_PASSWORD_KEY.");
  }
  return {};
}

Result<> patch_workspace(const Call& call) {
  return with_json_body(call, [call](const json::Value& changes) -> Result<> {
    if (json::flag_at(changes.as_object(), "accept_passwords")) {
      AID_TRY(require_password_key(call));
    }
    return respond_with(
        call, tenants::change_workspace(call.service.database, call.workspace, changes, call.key));
  });
}

}  // namespace aid::api
