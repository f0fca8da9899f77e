#pragma once

#include "reconcile/inventory.h"

namespace aid::reconcile {

[[nodiscard]] Result<bool> orphan_deletion_is_frozen(db::Database& database);

// Deletes orphans, and no more than `inventory` has counted. Adds to `deleted` as it goes.
//
// It refuses with kDenied while deletion is frozen, and a mass deletion that is not allowed.
// Any other fault means that a deletion failed.
[[nodiscard]] Result<> delete_orphans(db::Database& database, BlobStore& store,
                                      const Inventory& inventory, const InventoryOptions& options,
                                      bool allows_mass_deletion, std::uint64_t& deleted);

}  // namespace aid::reconcile
