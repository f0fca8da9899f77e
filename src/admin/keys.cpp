#include "admin/choices.h"
#include "admin/routes.h"
#include "operations/workspaces.h"

namespace aid::admin {
namespace {

json::Object describe_key(const tenants::KeyRecord& key) {
  const auto scopes = tenants::scope_names(key.access.scopes);
  return {{"key_id", key.id.text()},
          {"workspace_id", key.access.workspace.text()},
          {"name", key.label},
          {"scopes", json::Array(scopes.begin(), scopes.end())},
          {"created_at", key.created_at},
          {"revoked_at", json::string_or_null(key.revoked_at)}};
}

Result<> create_key(const Call& call, const json::Input& members) {
  AID_TRY(members.only({"name", "scopes"}));
  const json::Input given_name = members["name"];
  AID_LET(name, given_name.is_null() || given_name.value() == ""
                    ? std::string()
                    : given_name.label(tenants::kLongestLabel));
  AID_LET(scopes, chosen_in(members["scopes"], tenants::scope_names(tenants::kEveryScope)));
  AID_LET(key, operations::issue_key(call.database, call.workspace, scopes, name, call.admin_key));
  const auto granted = tenants::scope_names(key.scopes);
  return call.answer(201, json::Object{{"key_id", key.id.text()},
                                       {"workspace_id", key.workspace.text()},
                                       {"name", name},
                                       {"scopes", json::Array(granted.begin(), granted.end())},
                                       {"api_key", key.secret}});
}

}  // namespace

Result<> post_key(const Call& call) {
  return call.with_body(http::Body::kOptional, create_key);
}

Result<> list_keys(const Call& call) {
  AID_LET(page, call.page());
  AID_LET(keys, tenants::list_keys(call.database, call.workspace, page));
  json::Array items;
  for (const tenants::KeyRecord& key : keys) {
    items.emplace_back(describe_key(key));
  }
  call.respond_with_page(std::move(items), page, "key_id");
  return {};
}

Result<> delete_key(const Call& call) {
  AID_TRY(tenants::revoke_key(call.database, call.key, call.workspace, call.admin_key));
  call.respond({.status = 204});
  return {};
}

}  // namespace aid::admin
