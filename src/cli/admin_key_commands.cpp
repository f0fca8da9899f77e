#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/revoked_key.h"
#include "tenants/admin_keys.h"

namespace aid::cli {
namespace {

struct AdminKeyCreateOptions {
  std::string label;

  void declare(CLI::App& command) {
    command.add_option("--label", label, "A note on what it is for");
  }
};

Result<> run_admin_key_create(const Invocation& invocation, const AdminKeyCreateOptions& options) {
  AID_LET(database, invocation.connect_as_operator());
  AID_LET(key, tenants::create_admin_key(*database, options.label));
  if (invocation.json) {
    print_json({{"key_id", key.id.text()}, {"admin_key", key.secret}});
  } else {
    fmt::print("Key id     {}\nAdmin key  {}\n\nThe admin key is shown only this once.\n",
               key.id.text(), key.secret);
  }
  return {};
}

Result<> run_admin_key_list(const Invocation& invocation) {
  AID_LET(database, invocation.connect_as_operator());
  AID_LET(keys, tenants::list_admin_keys(*database));
  if (invocation.json) {
    json::Array items;
    for (const tenants::AdminKeyRecord& key : keys) {
      items.push_back({{"key_id", key.id.text()},
                       {"label", key.label},
                       {"created_at", key.created_at},
                       {"revoked_at", json::string_or_null(key.revoked_at)}});
    }
    print_json({{"items", items}});
    return {};
  }
  constexpr std::string_view kRow = "{:36}  {:24}  {:7}  {}\n";
  fmt::print(kRow, "KEY", "CREATED", "STATE", "LABEL");
  for (const tenants::AdminKeyRecord& key : keys) {
    fmt::print(kRow, key.id.text(), key.created_at, key.revoked_at ? "revoked" : "active",
               key.label);
  }
  return {};
}

Result<> run_admin_key_revoke(const Invocation& invocation, const RevokeOptions& options) {
  return revoke_and_print(invocation, options, tenants::revoke_admin_key);
}

}  // namespace

void add_admin_key_commands(CommandGroup program) {
  CommandGroup key = program.add_group("admin-key", "Manage the keys of the admin API");
  key.add({.name = "create", .help = "Create an admin key"}, run_admin_key_create);
  key.add({.name = "list", .help = "List admin keys, without their secrets"}, run_admin_key_list);
  key.add({.name = "revoke", .help = "Revoke an admin key, from its next request on"},
          run_admin_key_revoke);
}

}  // namespace aid::cli
