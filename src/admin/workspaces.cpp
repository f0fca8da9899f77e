#include "operations/workspaces.h"

#include "admin/routes.h"
#include "api/problems.h"
#include "base/text.h"
#include "base/unicode.h"

namespace aid::admin {
namespace {

// Many applications number their customers, so 42 stands for "42".
Result<std::optional<std::string>> external_id_in(const json::Input& given) {
  if (given.is_null()) {
    return std::nullopt;
  }
  if (given.value().is_int64() || given.value().is_uint64()) {
    return json::serialize(given.value());
  }
  AID_LET(id, given.label(tenants::kLongestLabel));
  return id;
}

std::string path_of(WorkspaceId workspace) {
  return "/admin/v1/workspaces/" + workspace.text();
}

Result<> create_workspace(const Call& call, const json::Input& members) {
  AID_TRY(members.only({"name", "external_id"}));
  AID_LET(name, members["name"].label(tenants::kLongestLabel));
  AID_LET(external_id, external_id_in(members["external_id"]));
  auto registered = tenants::register_workspace(
      call.database, {.name = name, .external_id = external_id, .admin_key = call.admin_key});
  if (!registered && registered.error().code == "name_taken") {
    registered.error().detail += ". Workspaces that share a name need an external_id";
  }
  AID_TRY(registered);

  Call about = call;
  about.workspace = registered->id;
  AID_LET(workspace, operations::describe_workspace(call.database, about.workspace));
  about.respond(http::json_response(registered->is_new ? 201 : 200, workspace.to_json())
                    .with("Location", path_of(workspace.id)));
  return {};
}

Result<std::vector<tenants::WorkspaceRecord>> with_external_id(const Call& call,
                                                               std::string_view given) {
  // An application's unset variable must not list every customer, so an empty one is refused too.
  const auto id = normalize_label(trim(given), tenants::kLongestLabel);
  if (!id) {
    return api::refuse("invalid_parameter", "external_id " + id.error().detail + '.');
  }
  return tenants::find_workspaces(call.database, {.external_id = *id});
}

}  // namespace

Result<> post_workspace(const Call& call) {
  return call.with_body(http::Body::kRequired, create_workspace);
}

Result<> list_workspaces(const Call& call) {
  AID_LET(page, call.page());
  const auto external_id = http::value_of(call.request().parameters, "external_id");
  AID_LET(workspaces, external_id ? with_external_id(call, *external_id)
                                  : tenants::list_workspaces(call.database, page));
  json::Array items;
  for (const tenants::WorkspaceRecord& workspace : workspaces) {
    items.emplace_back(workspace.to_json());
  }
  call.respond_with_page(std::move(items), page, "workspace_id");
  return {};
}

Result<> get_workspace(const Call& call) {
  AID_LET(workspace, operations::describe_workspace(call.database, call.workspace));
  return call.answer(200, workspace.to_json());
}

// A caller who has lost the answer can ask again, and is answered in the same way.
Result<> delete_workspace(const Call& call) {
  const auto workspace = operations::describe_workspace(call.database, call.workspace);
  if (workspace) {
    AID_TRY(operations::close_workspace(call.database, call.workspace, call.admin_key));
  } else if (workspace.error().code != "no_such_workspace") {
    return std::unexpected(workspace.error());
  }
  const auto erasure = operations::follow_erasure(call.database, call.workspace);
  if (!erasure) {
    const bool is_unknown = !workspace && erasure.error().code == "no_such_workspace";
    return std::unexpected(is_unknown ? workspace.error() : erasure.error());
  }
  call.respond(
      http::json_response(202, *erasure).with("Location", path_of(call.workspace) + "/erasure"));
  return {};
}

Result<> get_erasure(const Call& call) {
  return call.answer(200, operations::follow_erasure(call.database, call.workspace));
}

}  // namespace aid::admin
