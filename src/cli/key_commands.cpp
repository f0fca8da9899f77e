#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/issued_key.h"
#include "cli/output.h"
#include "cli/revoked_key.h"
#include "operations/workspaces.h"
#include "tenants/api_keys.h"

namespace aid::cli {
namespace {

struct KeyCreateOptions {
  std::string workspace;
  std::vector<std::string> scopes;
  std::string label;

  void declare(CLI::App& command) {
    command
        .add_option("--workspace,WORKSPACE", workspace, "Its workspace's id, external id or name")
        ->required();
    add_choices(command, "--scope", scopes, "What it may do (default: all)",
                {"read", "write", "configure"});
    command.add_option("--label", label, "A note on what it is for");
  }
};

Result<> run_key_create(const Invocation& invocation, const KeyCreateOptions& options) {
  AID_LET(database, invocation.connect_as_operator());
  AID_LET(workspace, named_workspace(*database, options.workspace));
  AID_LET(key, operations::issue_key(*database, workspace, options.scopes, options.label));
  print_issued(invocation, key);
  return {};
}

struct KeyListOptions {
  std::string workspace;

  void declare(CLI::App& command) {
    command.add_option("--workspace,WORKSPACE", workspace, "Only this workspace's");
  }
};

Result<> run_key_list(const Invocation& invocation, const KeyListOptions& options) {
  AID_LET(database, invocation.connect_as_operator());
  AID_LET(only, workspace_filter(*database, options.workspace));
  AID_LET(keys, tenants::list_keys(*database, only));
  if (invocation.json) {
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

Result<> run_key_revoke(const Invocation& invocation, const RevokeOptions& options) {
  return revoke_and_print(invocation, options, [](db::Database& database, KeyId key) {
    return tenants::revoke_key(database, key);
  });
}

}  // namespace

void add_key_commands(CommandGroup program) {
  CommandGroup key = program.add_group("key", "Manage API keys");
  key.add({.name = "create", .help = "Create a key"}, run_key_create);
  key.add({.name = "list", .help = "List keys, without their secrets"}, run_key_list);
  key.add({.name = "revoke", .help = "Revoke a key, from its next request on"}, run_key_revoke);
}

}  // namespace aid::cli
