#include "reconcile/inventory.h"

#include "base/encoding.h"
#include "base/percent.h"
#include "base/text.h"
#include "documents/digests.h"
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

// Compares the blobs that versions refer to with the store's.
class ReferenceCheck {
 public:
  ReferenceCheck(db::Database& database, BlobStore& store, const InventoryOptions& options,
                 std::vector<Error>& faults)
      : database_(database), store_(store), options_(options), faults_(faults) {}

  Result<Findings> run(Fingerprints& fingerprints) {
    bool has_damage = false;
    AID_TRY(walk_references(database_, [&](std::span<const Reference> page) {
      for (const Reference& blob : page) {
        fingerprints.add(blob.key, blob.size, false);
        has_damage |= blob.is_damaged;
      }
      return unless_stopped(options_.stop);
    }));
    if (fingerprints.all_agree() && !options_.verifies_digests && !has_damage) {
      return findings_;
    }
    const auto check_page = [&](std::span<const Reference> page) -> Result<> {
      for (const Reference& blob : page) {
        AID_TRY(unless_stopped(options_.stop));
        if (options_.verifies_digests || blob.is_damaged || !fingerprints.agree_on(blob.key)) {
          AID_TRY(check(blob));
        }
      }
      return {};
    };
    AID_TRY(walk_references(database_, check_page));
    return findings_;
  }

 private:
  Result<> check(const Reference& blob) {
    const auto failed = examine(blob);
    AID_LET(counts, failed == "" ? Result<bool>(false) : is_still_referenced(database_, blob.key));
    if (counts) {
      AID_TRY(failed);
      findings_.at(std::string(*failed)).add(blob.key.text(), blob.age, options_.most_samples);
    }
    return {};
  }

  // The name of the check that the blob fails, if any.
  Result<std::string_view> examine(const Reference& recorded) {
    const auto opened = store_.open(recorded.key);
    if (!opened && opened.error().fault == Fault::kNotFound) {
      return "missing_blobs";
    }
    AID_TRY(opened);
    BlobReader& blob = **opened;
    bool is_intact = blob.size() == recorded.size;
    if (is_intact) {
      if (!options_.verifies_digests && (!recorded.is_damaged || options_.recorder == nullptr)) {
        return recorded.is_damaged ? "altered_blobs" : "";
      }
      AID_LET(digest, documents::digest_of(blob));
      is_intact = digest.hex() == recorded.sha256;
    }
    if (is_intact == recorded.is_damaged && options_.recorder != nullptr) {
      record(recorded, blob.generation(), is_intact);
    }
    return is_intact ? "" : "altered_blobs";
  }

  // A fault here is reported once, and does not cost the report its findings.
  void record(const Reference& blob, const std::string& generation, bool is_intact) {
    const auto& [workspace, id] = blob.key;
    const Digest digest{from_hex(blob.sha256).value_or("")};
    const auto recorded =
        is_intact ? options_.recorder->call("confirm_blob_generation",
                                            {workspace, id, digest, generation})
                  : options_.recorder->call("report_blob_damage", {workspace, id, generation});
    if (recorded || std::exchange(has_failed_to_record_, true)) {
      return;
    }
    Error fault = recorded.error();
    if (fault.fault == Fault::kDenied) {
      fault.detail =
          "this login cannot close the gate on an altered blob, or open it on a restored one: use "
          "one with the role aid_repair or aid_operator";
    }
    faults_.push_back(std::move(fault));
  }

  db::Database& database_;
  BlobStore& store_;
  const InventoryOptions& options_;
  std::vector<Error>& faults_;
  Findings findings_ = no_findings(Part::kReferences);
  bool has_failed_to_record_ = false;
};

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
  take(ReferenceCheck(database, **store, options, inventory.faults).run(fingerprints));
  return inventory;
}

}  // namespace aid::reconcile
