#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "db/schema.h"
#include "service/wiring.h"

namespace aid::cli {
namespace {

Result<> run_migrate(const Invocation& invocation) {
  AID_LET(url, invocation.database_url("admin"));
  AID_LET(applied, db::migrate(url, service::given_job_policy(invocation.settings)));
  if (invocation.json) {
    print_json({{"applied", json::Array(applied.begin(), applied.end())}});
    return {};
  }
  for (const std::string& name : applied) {
    fmt::print("Applied {}\n", name);
  }
  fmt::print("The schema is up to date.\n");
  return {};
}

}  // namespace

void add_migrate_command(CommandGroup program) {
  program.add({.name = "migrate", .help = "Create or upgrade the schema", .audience = kForMigrate},
              run_migrate);
}

}  // namespace aid::cli
