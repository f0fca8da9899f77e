#include "cli/commands.h"
#include "operations/logins.h"
#include "service/processes.h"

namespace aid::cli {
namespace {

struct WorkerOptions {
  std::string kind = "scan";

  void declare(CLI::App& command) {
    command.add_option("--kind", kind, "The job kind (default: scan)")
        ->check(CLI::IsMember(operations::job_kinds()));
  }
};

Result<> run_worker(const Invocation& invocation, const WorkerOptions& options) {
  return service::run_worker(invocation.settings, options.kind);
}

}  // namespace

void add_worker_command(CommandGroup program) {
  program.add({.name = "worker",
               .help = "Run jobs of one kind",
               .audience = kForWorker,
               .has_shared_flags = false},
              run_worker);
}

}  // namespace aid::cli
