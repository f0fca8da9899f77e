#include "reconcile/orphans.h"

#include <fmt/core.h>

#include "base/log.h"

namespace aid::reconcile {
namespace {

// More than both of these is likelier a wrong or restored database than crashed uploads.
constexpr std::uint64_t kMassCount = 100;
constexpr std::uint64_t kMassShare = 10;

std::unexpected<Error> frozen() {
  return fail(Fault::kDenied, "orphan_deletion_frozen",
              "deletion is frozen since a restore, because files uploaded after the backup look "
              "like orphans. Once you have saved those that you need, run `aid restore "
              "--lift-freeze`.");
}

// Whether it was deleted. The database decides first, so a fault after that leaves an orphan.
Result<bool> delete_orphan(db::Database& database, BlobStore& store, const StoredObject& orphan) {
  AID_LET(rows, database.call("condemn_blob", {orphan.ids.workspace, orphan.ids.blob}));
  const std::string outcome = rows.at(0).text("outcome");
  if (outcome == "frozen") {
    return frozen();
  }
  if (outcome != "condemned") {
    return false;
  }
  const auto removed = store.remove(orphan.listed);
  if (!removed &&
      (removed.error().fault == Fault::kNotFound || removed.error().fault == Fault::kConflict)) {
    return false;
  }
  if (!removed) {
    return fail(Fault::kUnavailable, removed.error().code, removed.error().detail);
  }
  log::info("orphan_deleted", {{"workspace_id", orphan.ids.workspace},
                               {"blob_id", orphan.ids.blob},
                               {"size", orphan.listed.size}});
  return true;
}

}  // namespace

Result<bool> orphan_deletion_is_frozen(db::Database& database) {
  AID_LET(rows, database.call("orphan_deletion_is_frozen", {}));
  return rows.at(0).boolean("is_frozen");
}

Result<> delete_orphans(db::Database& database, BlobStore& store, const Inventory& inventory,
                        const InventoryOptions& options, bool allows_mass_deletion,
                        std::uint64_t& deleted) {
  AID_LET(is_frozen, orphan_deletion_is_frozen(database));
  if (is_frozen) {
    return frozen();
  }
  if (!inventory.blobs) {
    return fail(Fault::kUnavailable, "inventory_failed",
                "nothing was deleted, because the store could not be listed");
  }
  std::uint64_t left = inventory.findings.at("orphan_blobs").count;
  const std::uint64_t blobs = inventory.blobs->referenced + inventory.blobs->within_grace + left;
  const bool is_foreign = left > 0 && !inventory.blobs->any_of_a_known_workspace;
  if (!allows_mass_deletion && (is_foreign || (left > kMassCount && left * kMassShare > blobs))) {
    return fail(Fault::kDenied, "mass_deletion_refused",
                fmt::format("{} of {} blobs would be deleted. Make sure that this is the store's "
                            "own, current database, then add --allow-mass-deletion.",
                            left, blobs));
  }
  const auto dropped = store.drop_abandoned_uploads(options.orphan_grace);
  if (!dropped) {
    return fail(Fault::kUnavailable, dropped.error().code, dropped.error().detail);
  }
  if (*dropped > 0) {
    log::info("abandoned_uploads_dropped", {{"count", *dropped}});
  }
  if (left == 0) {
    return {};
  }
  return walk_store(database, store, options.orphan_grace, options.stop,
                    [&](const StoredObject& object) -> Result<> {
                      if (object.standing == StoredObject::Standing::kOrphan && left > 0) {
                        --left;
                        AID_LET(is_gone, delete_orphan(database, store, object));
                        deleted += is_gone ? 1 : 0;
                      }
                      return {};
                    });
}

}  // namespace aid::reconcile
