#include "reconcile/inventory.h"

#include "base/encoding.h"
#include "base/text.h"
#include "documents/content_gate.h"

namespace aid::reconcile {
namespace {

using Part = Check::Part;

constexpr int kPageSize = 1000;

Result<Findings> check_versions(db::Database& database, const std::stop_token& stop) {
  Findings findings = no_findings(Part::kVersions);
  for (VersionId last;;) {
    AID_TRY(unless_stopped(stop));
    AID_LET(rows, database.call("check_versions", {last, kPageSize}));
    if (rows.empty()) {
      return findings;
    }
    for (const db::Row& row : rows) {
      if (row.is_null("age_ms")) {
        last = row.id<VersionId>("version_id");
      } else {
        findings.at("state_mismatches")
            .add(row.text("version_id"), Duration(row.integer("age_ms")));
      }
    }
  }
}

// The name of the check that the blob fails, if any.
Result<std::string_view> examine(BlobStore& store, const BlobKey& key, const db::Row& recorded,
                                 bool verifies_digest) {
  const auto blob = store.open(key);
  if (!blob && blob.error().fault == Fault::kNotFound) {
    return "missing_blobs";
  }
  AID_TRY(blob);
  if (std::cmp_not_equal((*blob)->size(), recorded.integer("size"))) {
    return "altered_blobs";
  }
  if (!verifies_digest) {
    return "";
  }
  AID_LET(digest, documents::digest_of(**blob));
  return digest.hex() == recorded.text("sha256") ? "" : "altered_blobs";
}

Result<Findings> check_references(db::Database& database, BlobStore& store,
                                  const InventoryOptions& options) {
  Findings findings = no_findings(Part::kReferences);
  for (std::optional<BlobId> last;;) {
    AID_LET(rows, database.call("page_of_blobs", {last, kPageSize}));
    if (rows.empty()) {
      return findings;
    }
    for (const db::Row& row : rows) {
      AID_TRY(unless_stopped(options.stop));
      const BlobKey key{.workspace = row.id<WorkspaceId>("workspace_id"),
                        .blob = row.id<BlobId>("blob_id")};
      AID_LET(failed, examine(store, key, row, options.verifies_digests));
      if (!failed.empty()) {
        findings.at(std::string(failed)).add(key.text(), Duration(row.integer("age_ms")));
      }
      last = key.blob;
    }
  }
}

// Somebody else chose the key of a foreign object.
std::string printable_key(std::string_view key) {
  constexpr std::size_t kLongestShown = 200;
  return replace_all(percent_encode(key.substr(0, kLongestShown)), "%2F", "/");
}

Result<Findings> check_listing(db::Database& database, BlobStore& store,
                               const InventoryOptions& options, std::optional<BlobTotals>& listed) {
  Findings findings = no_findings(Part::kListing);
  BlobTotals totals;
  const auto count = [&](const StoredObject& object) {
    using enum StoredObject::Standing;
    ++totals.total;
    totals.bytes += object.listed.size;
    totals.referenced += object.standing == kReferenced ? 1 : 0;
    totals.within_grace += object.standing == kWithinGrace ? 1 : 0;
    if (object.standing == kOrphan || object.standing == kInvalid) {
      findings.at(object.standing == kOrphan ? "orphan_blobs" : "invalid_blob_keys")
          .add(printable_key(object.listed.key), object.age);
    }
    return Result<>();
  };
  AID_TRY(walk_store(database, store, options.orphan_grace, options.stop, count));
  listed = totals;
  return findings;
}

}  // namespace

Inventory take_inventory(db::Database& database, const Result<BlobStore*>& store,
                         const InventoryOptions& options) {
  Inventory inventory;
  const auto take = [&](Result<Findings> part) {
    if (part) {
      inventory.findings.merge(*part);
    } else {
      inventory.faults.push_back(part.error());
    }
  };
  take(check_versions(database, options.stop));
  if (!store) {
    inventory.faults.push_back(store.error());
    return inventory;
  }
  take(check_listing(database, **store, options, inventory.blobs));
  take(check_references(database, **store, options));
  return inventory;
}

}  // namespace aid::reconcile
