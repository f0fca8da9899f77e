#include "operations/restore.h"

#include "db/listener.h"

namespace aid::operations {

Result<Recovery> recover_from_restore(db::Database& database) {
  AID_LET(rows, database.call("recover_from_restore", {}));
  database.notify(db::kOutboxChannel);
  return Recovery{.expired_leases = rows.at(0).integer("expired_leases"),
                  .rearmed_wakeups = rows.at(0).integer("rearmed")};
}

Result<> lift_orphan_freeze(db::Database& database) {
  AID_TRY(database.call("freeze_orphan_deletion", {false}));
  return {};
}

}  // namespace aid::operations
