#include "api/json_body.h"
#include "api/routes.h"
#include "tenants/file_policy.h"

namespace aid::api {
namespace {

void respond_with(const Call& call, const tenants::Workspace& workspace) {
  const tenants::FilePolicy& policy = workspace.policy;
  const auto list = [](const auto& types) { return json::Array(types.begin(), types.end()); };
  call.respond(http::json_response(
      200, {{"workspace_id", call.workspace.text()},
            {"name", workspace.name},
            {"allowed_types", list(policy.allowed_types)},
            {"denied_types", list(policy.denied_types)},
            {"max_upload_size",
             policy.max_upload_size ? json::Value(*policy.max_upload_size) : json::Value()}}));
}

}  // namespace

Result<> get_workspace(const Call& call) {
  AID_LET(workspace, tenants::read_workspace(call.service.database, call.workspace));
  respond_with(call, workspace);
  return {};
}

Result<> patch_workspace(const Call& call) {
  read_json_body(call, [call](const json::Object& changes) -> Result<> {
    AID_LET(workspace, tenants::change_workspace(call.service.database, call.workspace, changes));
    respond_with(call, workspace);
    return {};
  });
  return {};
}

}  // namespace aid::api
