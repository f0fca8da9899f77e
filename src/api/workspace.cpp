#include "api/json_body.h"
#include "api/routes.h"
#include "tenants/file_policy.h"
#include "tenants/quota.h"

namespace aid::api {
namespace {

Result<> respond_with(const Call& call, const tenants::Workspace& workspace) {
  AID_LET(quota, tenants::read_quota(call.service.database, call.workspace));
  const tenants::FilePolicy& policy = workspace.policy;
  const auto list = [](const auto& types) { return json::Array(types.begin(), types.end()); };
  call.respond(
      http::json_response(200, {{"workspace_id", call.workspace.text()},
                                {"name", workspace.name},
                                {"allowed_types", list(policy.allowed_types)},
                                {"denied_types", list(policy.denied_types)},
                                {"max_upload_size", json::number_or_null(policy.max_upload_size)},
                                {"quota", quota ? json::Value(quota->to_json()) : json::Value()}}));
  return {};
}

}  // namespace

Result<> get_workspace(const Call& call) {
  AID_LET(workspace, tenants::read_workspace(call.service.database, call.workspace));
  return respond_with(call, workspace);
}

Result<> patch_workspace(const Call& call) {
  read_json_body(call, [call](const json::Object& changes) -> Result<> {
    AID_LET(workspace, tenants::change_workspace(call.service.database, call.workspace, changes));
    return respond_with(call, workspace);
  });
  return {};
}

}  // namespace aid::api
