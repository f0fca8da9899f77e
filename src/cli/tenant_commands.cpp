#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "cli/operator.h"
#include "tenants/api_keys.h"
#include "tenants/quota.h"

namespace aid::cli {
namespace {

void print_issued(const Invocation& invocation, const tenants::IssuedKey& key) {
  if (invocation.arguments.json) {
    print_json({{"workspace_id", key.workspace.text()},
                {"key_id", key.id.text()},
                {"api_key", key.secret}});
  } else {
    fmt::print(
        "Workspace  {}\nKey id     {}\nAPI key    {}\n\nThe API key is shown only this once.\n",
        key.workspace.text(), key.id.text(), key.secret);
  }
}

Result<> add_limit(json::Object& changes, std::string_view name, const std::string& text,
                   std::optional<std::uint64_t> amount, std::string_view example) {
  if (amount.value_or(0) <= INT64_MAX && (amount || to_lower(trim(text)) == "none")) {
    changes[name] = json::number_or_null(amount);
  } else if (!text.empty()) {
    return fail(
        Fault::kInvalid, "invalid_quota",
        fmt::format("--{} is like {}, or none", replace_all(std::string(name), "_", "-"), example));
  }
  return {};
}

}  // namespace

Result<> run_workspace_quota(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  json::Object changes;
  AID_TRY(add_limit(changes, "max_stored_bytes", arguments.max_stored_bytes,
                    parse_size(arguments.max_stored_bytes), "50GiB"));
  AID_TRY(add_limit(changes, "max_backlog", arguments.max_backlog,
                    parse_unsigned(trim(arguments.max_backlog)), "1000"));
  AID_LET(database, connect_as_operator(invocation));
  AID_LET(workspace, find_workspace(*database, arguments.workspace));
  AID_LET(quota, tenants::set_quota(*database, workspace, changes));
  if (arguments.json) {
    print_json(quota.to_json());
  } else {
    fmt::print("Stored   {}; the limit is {}\nBacklog  the limit is {}\n",
               format_size(quota.stored_bytes),
               quota.max_stored_bytes ? format_size(*quota.max_stored_bytes) : "none",
               quota.max_backlog ? std::to_string(*quota.max_backlog) : "none");
  }
  return {};
}

Result<> run_workspace_create(const Invocation& invocation) {
  AID_LET(database, connect_as_operator(invocation));
  AID_LET(key, tenants::create_workspace(*database, invocation.arguments.name));
  print_issued(invocation, key);
  return {};
}

Result<> run_workspace_delete(const Invocation& invocation) {
  constexpr int kBatch = 1000;
  AID_LET(database, connect_as_operator(invocation));
  AID_LET(workspace, find_workspace(*database, invocation.arguments.workspace));
  if (!invocation.arguments.is_confirmed) {
    return fail(
        Fault::kInvalid, "not_confirmed",
        fmt::format(
            "this erases the workspace {} and every file in it, for good. Add --yes to do so.",
            workspace.text()));
  }
  AID_TRY(database->call("delete_workspace", {workspace}));
  // If this is cut short, `aid maintain` carries on.
  std::int64_t documents = 0;
  for (bool has_more = true; has_more;) {
    AID_LET(rows, database->call("prune_deleted_workspaces", {workspace, Duration(), kBatch}));
    documents += rows.at(0).integer("pruned");
    has_more = !rows.at(0).is_null("next_last");
  }
  if (invocation.arguments.json) {
    print_json({{"workspace_id", workspace.text()}, {"documents", documents}});
  } else {
    fmt::print(
        "The workspace is closed. Documents queued for erasure: {}.\n"
        "Those still to go: aid job list --kind erasure\n",
        documents);
  }
  return {};
}

Result<> run_workspace_list(const Invocation& invocation) {
  AID_LET(database, connect_as_operator(invocation));
  AID_LET(workspaces, tenants::list_workspaces(*database));
  if (invocation.arguments.json) {
    json::Array items;
    for (const auto& [id, name, created_at] : workspaces) {
      items.push_back({{"workspace_id", id.text()}, {"name", name}, {"created_at", created_at}});
    }
    print_json({{"items", items}});
    return {};
  }
  constexpr std::string_view kRow = "{:36}  {:24}  {}\n";
  fmt::print(kRow, "WORKSPACE", "CREATED", "NAME");
  for (const auto& [id, name, created_at] : workspaces) {
    fmt::print(kRow, id.text(), created_at, name);
  }
  return {};
}

Result<> run_key_create(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  AID_LET(database, connect_as_operator(invocation));
  AID_LET(workspace, find_workspace(*database, arguments.workspace));
  tenants::Access access{.workspace = workspace};
  for (const auto& [name, scope] : tenants::kScopes) {
    access.scopes.*scope =
        arguments.scopes.empty() || std::ranges::count(arguments.scopes, name) > 0;
  }
  AID_LET(key, tenants::create_key(*database, access, arguments.label));
  print_issued(invocation, key);
  return {};
}

Result<> run_key_list(const Invocation& invocation) {
  AID_LET(database, connect_as_operator(invocation));
  AID_LET(only, selected_workspace(*database, invocation.arguments));
  AID_LET(keys, tenants::list_keys(*database, only));
  if (invocation.arguments.json) {
    json::Array items;
    for (const tenants::KeyRecord& key : keys) {
      const auto scopes = tenants::scope_names(key.access.scopes);
      items.push_back({{"key_id", key.id.text()},
                       {"workspace_id", key.access.workspace.text()},
                       {"label", key.label},
                       {"scopes", json::Array(scopes.begin(), scopes.end())},
                       {"created_at", key.created_at},
                       {"revoked_at", json::string_or_null(key.revoked_at)}});
    }
    print_json({{"items", items}});
    return {};
  }
  constexpr std::string_view kRow = "{:36}  {:36}  {:20}  {:7}  {}\n";
  fmt::print(kRow, "KEY", "WORKSPACE", "SCOPES", "STATE", "LABEL");
  for (const tenants::KeyRecord& key : keys) {
    fmt::print(kRow, key.id.text(), key.access.workspace.text(),
               fmt::to_string(fmt::join(tenants::scope_names(key.access.scopes), ",")),
               key.revoked_at ? "revoked" : "active", key.label);
  }
  return {};
}

Result<> run_key_revoke(const Invocation& invocation) {
  const auto key = KeyId::parse(invocation.arguments.key);
  if (!key) {
    return fail(Fault::kInvalid, "invalid_key_id",
                "KEY_ID is the UUID that `aid key list` shows, not the secret");
  }
  AID_LET(database, connect_as_operator(invocation));
  AID_LET(revoked_at, tenants::revoke_key(*database, *key));
  if (invocation.arguments.json) {
    print_json({{"key_id", key->text()}, {"revoked_at", revoked_at}});
  } else {
    fmt::print("Key {} is revoked since {}.\n", key->text(), revoked_at);
  }
  return {};
}

}  // namespace aid::cli
