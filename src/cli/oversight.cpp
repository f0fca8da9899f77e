#include "cli/oversight.h"

#include "cli/wiring.h"
#include "operations/logins.h"

namespace aid::cli {

std::vector<reconcile::Process> expected_processes() {
  std::vector<reconcile::Process> processes;
  for (const operations::Login& login : operations::all_logins()) {
    if (!login.without_it.empty()) {
      processes.push_back({.role = std::string(db::role_of(login.principal)),
                           .command = std::string(login.command),
                           .without_it = std::string(login.without_it),
                           .job_kind = std::string(login.job_kind),
                           .is_essential = login.is_essential()});
    }
  }
  return processes;
}

reconcile::ExplainOptions explain_options(const Settings& settings, std::string data_dir) {
  return {.recovery_grace = settings.duration("AID_RECOVERY_GRACE"),
          .data_dir = std::move(data_dir),
          .processes = expected_processes(),
          .open_store = [settings] { return make_blob_store(settings, BlobAccess::kRead); }};
}

}  // namespace aid::cli
