#pragma once

#include <cstdint>

#include "db/database.h"

namespace aid::operations {

struct Recovery {
  std::int64_t expired_leases = 0;
  std::int64_t rearmed_wakeups = 0;
};

// Makes a database that came from a backup fit to run. It freezes the deletion of orphans, because
// every file uploaded after the backup now looks like one.
[[nodiscard]] Result<Recovery> recover_from_restore(db::Database& database);

[[nodiscard]] Result<> lift_orphan_freeze(db::Database& database);

}  // namespace aid::operations
