#include "cli/commands.h"
#include "service/processes.h"

namespace aid::cli {

void add_scan_server_commands(CommandGroup program) {
  program.add(
      {.name = "scan-server",
       .help = "Scan the files of the API's scan calls, with no database",
       .audience = kForScanServer,
       .has_shared_flags = false},
      [](const Invocation& invocation) { return service::run_scan_server(invocation.settings); });
  program.add(
      {.name = "clamd-proxy",
       .help = "Give clamd's clients AID's verdicts, with no database",
       .audience = kForProxy,
       .has_shared_flags = false,
       .implied_prefix = "proxy-"},
      [](const Invocation& invocation) { return service::run_clamd_proxy(invocation.settings); });
}

}  // namespace aid::cli
