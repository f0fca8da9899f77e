#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "operations/provisioning.h"
#include "service/wiring.h"

namespace aid::cli {
namespace {

struct ProvisionOptions {
  std::string credentials;

  void declare(CLI::App& command) {
    command
        .add_option("--credentials", credentials,
                    "Migrate, create a login for each process, and keep their URLs in this folder")
        ->type_name("DIR")
        ->check(not_blank());
  }
};

Result<std::vector<std::string>> provision_database(const Settings& settings,
                                                    const std::string& folder) {
  AID_LET(url, settings.required("AID_DATABASE_URL"));
  return operations::provision_logins(url, service::given_job_policy(settings), folder);
}

Result<> run_provision(const Invocation& invocation, const ProvisionOptions& options) {
  // Before a move it is given the new store, which a running stack's own must not replace.
  Invocation own = invocation;
  if (own.settings.is_given("AID_BLOB_STORE")) {
    own.data_dir.clear();
  }
  AID_LET(settings, own.operator_settings());
  const std::string& folder = options.credentials;
  AID_LET(logins,
          folder.empty() ? std::vector<std::string>() : provision_database(settings, folder));
  AID_TRY(service::provision_blob_store(settings));
  AID_LET(queues, service::provision_queues(settings));
  AID_LET(container, service::provision_scanner(settings));
  if (invocation.json) {
    print_json({{"blob_store", settings.text("AID_BLOB_STORE")},
                {"queues", json::Array(queues.begin(), queues.end())},
                {"defender_container", json::string_or_null(container)},
                {"credentials", json::Array(logins.begin(), logins.end())}});
    return {};
  }
  if (!logins.empty()) {
    fmt::print("The schema is up to date, and {} has the URLs of {} logins.\n", folder,
               logins.size());
  } else if (settings.is_given("AID_DATABASE_URL")) {
    fmt::print("The database is left as it is: --credentials DIR sets it up.\n");
  }
  fmt::print("The blob store ({}) is there.\n", settings.text("AID_BLOB_STORE"));
  for (const std::string& name : queues) {
    fmt::print("The queue {} is there.\n", name);
  }
  if (container) {
    fmt::print("The container {} is there. `aid doctor` shows whether Defender scans it.\n",
               *container);
  }
  return {};
}

}  // namespace

void add_provision_command(CommandGroup program) {
  program.add({.name = "provision",
               .help = "Set up the database, its logins, the queues and the blob container",
               .audience = kForStores},
              run_provision);
}

}  // namespace aid::cli
