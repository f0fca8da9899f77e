#include <fmt/core.h>

#include "cli/operator.h"
#include "db/listener.h"

namespace aid::cli {

Result<> run_restore(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  AID_LET(database, connect_as_operator(invocation));
  if (arguments.lift_freeze) {
    AID_TRY(database->call("freeze_orphan_deletion", {false}));
    if (arguments.json) {
      print_json({{"orphan_deletion_frozen", false}});
    } else {
      fmt::print("Orphans can be deleted again, and so can files uploaded after the backup.\n");
    }
    return {};
  }

  AID_LET(rows, database->call("recover_from_restore", {}));
  database->notify(db::kOutboxChannel);
  const std::int64_t expired = rows.at(0).integer("expired_leases");
  const std::int64_t rearmed = rows.at(0).integer("rearmed");
  if (arguments.json) {
    print_json(
        {{"expired_leases", expired}, {"rearmed", rearmed}, {"orphan_deletion_frozen", true}});
    return {};
  }
  fmt::print(
      "Leases expired: {}. Wake-ups re-armed: {}. Orphan deletion is frozen.\n\n"
      "The database has forgotten all that happened after the backup. Next:\n"
      "  1. `aid key list`, and revoke again what was revoked since.\n"
      "  2. Start the processes, and delete again what was deleted since.\n"
      "  3. `aid recheck`, to withdraw again what was withdrawn since.\n"
      "  4. `aid reconcile --orphan-grace 0 --samples 100000` lists the files uploaded since.\n"
      "  5. Once you need those no longer, `aid restore --lift-freeze`.\n",
      expired, rearmed);
  return {};
}

}  // namespace aid::cli
