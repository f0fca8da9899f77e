#include <fmt/core.h>

#include "cli/operator.h"

namespace aid::cli {

Result<> run_migrate(const Invocation& invocation) {
  AID_LET(url, database_url(invocation, "admin"));
  AID_LET(applied, db::migrate(url, given_job_policy(invocation.settings)));
  if (invocation.arguments.json) {
    print_json({{"applied", json::Array(applied.begin(), applied.end())}});
    return {};
  }
  for (const std::string& name : applied) {
    fmt::print("Applied {}\n", name);
  }
  fmt::print("The schema is up to date.\n");
  return {};
}

}  // namespace aid::cli
