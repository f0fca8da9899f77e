#include "cli/commands.h"
#include "service/processes.h"

namespace aid::cli {
namespace {

struct ConsoleOptions {
  std::string data_dir;
  std::string suggested_data_dir;

  void declare(CLI::App& command) {
    command.add_option("--data-dir", data_dir, "Show the `aid local` that runs there");
    // `aid local` starts its console before it can be found there.
    command.add_option("--suggest-data-dir", suggested_data_dir)->group("");
  }
};

Result<> run_console(const Invocation& invocation, const ConsoleOptions& options) {
  const Invocation shown{.settings = invocation.settings, .data_dir = options.data_dir};
  const bool is_of_a_stack = !options.data_dir.empty();
  AID_LET(settings, is_of_a_stack ? shown.operator_settings() : shown.settings);
  return service::run_console(settings, shown.database_url("console"),
                              is_of_a_stack ? options.data_dir : options.suggested_data_dir);
}

}  // namespace

void add_api_command(CommandGroup program) {
  program.add(
      {.name = "api", .help = "Serve the HTTP API", .audience = kForApi, .has_shared_flags = false},
      [](const Invocation& invocation) { return service::run_api(invocation.settings); });
}

void add_admin_command(CommandGroup program) {
  program.add({.name = "admin",
               .help = "Serve the admin API, which manages workspaces and their keys",
               .audience = kForAdmin,
               .has_shared_flags = false},
              [](const Invocation& invocation) { return service::run_admin(invocation.settings); });
}

void add_dispatcher_command(CommandGroup program) {
  program.add(
      {.name = "dispatcher",
       .help = "Move committed events to their queues",
       .audience = kForDispatcher,
       .has_shared_flags = false},
      [](const Invocation& invocation) { return service::run_dispatcher(invocation.settings); });
}

void add_maintain_command(CommandGroup program) {
  program.add(
      {.name = "maintain",
       .help = "Prune old rows, and queue the rechecks that new signatures call for",
       .audience = kForMaintain,
       .has_shared_flags = false},
      [](const Invocation& invocation) { return service::run_maintenance(invocation.settings); });
}

void add_console_command(CommandGroup program) {
  program.add({.name = "console",
               .help = "Serve the operators' web page",
               .audience = kForConsole,
               .has_shared_flags = false},
              run_console);
}

}  // namespace aid::cli
