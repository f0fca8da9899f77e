#include "reconcile/inventory.h"

#include "base/encoding.h"
#include "base/text.h"
#include "documents/content_gate.h"
#include "reconcile/references.h"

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

// Sums of ids and sizes, one for each 17 minutes of ids. Where the listing's equals the database's,
// no blob needs a request of its own.
class Fingerprints {
 public:
  void add(const BlobKey& key, std::uint64_t size, bool is_listed) {
    const std::uint64_t mark = std::hash<std::string>()(key.text() + std::to_string(size));
    sums_[period_of(key)] += is_listed ? mark : -mark;
  }
  [[nodiscard]] bool all_agree() const {
    return std::ranges::all_of(sums_, [](const auto& sum) { return sum.second == 0; });
  }
  [[nodiscard]] bool agree_on(const BlobKey& key) const {
    const auto sum = sums_.find(period_of(key));
    return sum != sums_.end() && sum->second == 0;
  }

 private:
  static std::uint32_t period_of(const BlobKey& key) {
    std::uint32_t start = 0;
    for (const std::uint8_t byte : std::span(key.blob.uuid.bytes).first(4)) {
      start = start << 8U | byte;
    }
    return start >> 4U;
  }

  std::map<std::uint32_t, std::uint64_t> sums_;
};

// The name of the check that the blob fails, if any.
Result<std::string_view> examine(BlobStore& store, const Reference& recorded,
                                 bool verifies_digest) {
  const auto blob = store.open(recorded.key);
  if (!blob && blob.error().fault == Fault::kNotFound) {
    return "missing_blobs";
  }
  AID_TRY(blob);
  if ((*blob)->size() != recorded.size) {
    return "altered_blobs";
  }
  if (!verifies_digest) {
    return "";
  }
  AID_LET(digest, documents::digest_of(**blob));
  return digest.hex() == recorded.sha256 ? "" : "altered_blobs";
}

Result<Findings> check_references(db::Database& database, BlobStore& store,
                                  const InventoryOptions& options, Fingerprints& fingerprints) {
  Findings findings = no_findings(Part::kReferences);
  AID_TRY(walk_references(database, [&](std::span<const Reference> page) {
    for (const Reference& blob : page) {
      fingerprints.add(blob.key, blob.size, false);
    }
    return unless_stopped(options.stop);
  }));
  if (fingerprints.all_agree() && !options.verifies_digests) {
    return findings;
  }
  const auto examine_page = [&](std::span<const Reference> page) -> Result<> {
    for (const Reference& blob : page) {
      AID_TRY(unless_stopped(options.stop));
      if (options.verifies_digests || !fingerprints.agree_on(blob.key)) {
        const auto failed = examine(store, blob, options.verifies_digests);
        AID_LET(counts,
                failed == "" ? Result<bool>(false) : is_still_referenced(database, blob.key));
        if (counts) {
          AID_TRY(failed);
          findings.at(std::string(*failed)).add(blob.key.text(), blob.age, options.most_samples);
        }
      }
    }
    return {};
  };
  AID_TRY(walk_references(database, examine_page));
  return findings;
}

// Somebody else chose the key of a foreign object.
std::string printable_key(std::string_view key) {
  constexpr std::size_t kLongestShown = 200;
  return percent_encode_path(key.substr(0, kLongestShown));
}

Result<Findings> check_listing(db::Database& database, BlobStore& store,
                               const InventoryOptions& options, std::optional<BlobTotals>& listed,
                               Fingerprints& fingerprints) {
  Findings findings = no_findings(Part::kListing);
  BlobTotals totals;
  const auto count = [&](const StoredObject& object) {
    using enum StoredObject::Standing;
    ++totals.total;
    totals.any_of_a_known_workspace |= object.workspace_exists;
    totals.bytes += object.listed.size;
    if (object.standing == kReferenced) {
      ++totals.referenced;
      fingerprints.add(object.ids, object.listed.size, true);
    }
    totals.within_grace += object.standing == kWithinGrace ? 1 : 0;
    if (object.standing == kOrphan || object.standing == kInvalid) {
      findings.at(object.standing == kOrphan ? "orphan_blobs" : "invalid_blob_keys")
          .add(printable_key(object.listed.key), object.age, options.most_samples);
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
  Fingerprints fingerprints;
  take(check_listing(database, **store, options, inventory.blobs, fingerprints));
  take(check_references(database, **store, options, fingerprints));
  return inventory;
}

}  // namespace aid::reconcile
