#include "adapters/objects/deletion.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <map>

#include "base/log.h"

namespace aid::adapters {
namespace {

// On Azure a blob becomes a version, then a soft-deleted version, and only then is gone.
constexpr int kMostRounds = 6;

struct Leftover {
  // Of those that stay, the one that stays longest.
  std::optional<KeptCopy> copy;
  // Whether a listing of the store still shows the blob.
  bool is_visible = false;
};

void keep_the_longer(std::optional<KeptCopy>& longest, const KeptCopy& copy) {
  if (!longest || copy.until_ms.value_or(INT64_MAX) > longest->until_ms.value_or(INT64_MAX)) {
    longest = copy;
  }
}

void report(const std::string& key, const KeptCopy& copy) {
  const std::string until =
      copy.until_ms ? fmt::format("{:%FT%TZ}", fmt::gmtime(*copy.until_ms / 1000)) : "unknown";
  log::warning("store_keeps_a_copy", {{"key", key}, {"reason", copy.reason}, {"until", until}});
}

std::unexpected<Error> lacks_right(const ObjectService& service, std::string_view to) {
  return fail(Fault::kDenied, "blob_store_unavailable",
              fmt::format("{} does not let this credential {}: see the least permissions in "
                          "docs/deployment.md",
                          service.name(), to));
}

Result<web::Response> delete_by_key(ObjectService& service, const std::string& key,
                                    const std::string& generation) {
  web::Fields headers = service.delete_headers();
  headers["if-match"] = etag_of_generation(generation);
  return service.call({.key = key, .request = {.method = "DELETE", .headers = headers}});
}

// Answers with why the copy stays, if it does.
Result<std::optional<KeptCopy>> delete_copy(ObjectService& service, const std::string& key,
                                            const ObjectCopy& copy) {
  if (copy.soft_deleted && copy.address.empty()) {
    return copy.soft_deleted;
  }
  const auto response =
      copy.address.empty()
          ? delete_by_key(service, key, copy.generation)
          : service.call({.key = key, .query = copy.address, .request = {.method = "DELETE"}});
  // The next listing shows whether it is gone.
  if (response && (response->is_ok() || response->status == 404)) {
    return std::nullopt;
  }
  if (!is_refusal(response)) {
    return service.failure(response);
  }
  if (copy.soft_deleted) {
    return copy.soft_deleted;
  }
  AID_LET(lock, service.find_lock(key, copy, *response));
  if (!lock && response->status != 403) {
    return service.failure(response);
  }
  return lock.value_or(KeptCopy{.reason = KeptCopy::kNotPermitted});
}

// Goes on until a listing shows nothing but what the service has refused to delete.
Result<Leftover> delete_copies(ObjectService& service, const std::string& key,
                               std::vector<ObjectCopy> copies) {
  std::map<web::Fields, KeptCopy> refused;
  for (int round = 0; round < kMostRounds; ++round) {
    // Markers go last, or the bytes below them would be back in sight.
    const bool has_bytes = !std::ranges::all_of(copies, &ObjectCopy::is_marker);
    // After a fault, whatever is left is then still in sight.
    std::ranges::partition(copies, [](const ObjectCopy& one) { return !one.is_current; });
    Leftover left;
    bool has_deleted = false;
    for (const ObjectCopy& copy : copies) {
      if (copy.is_marker && has_bytes) {
        continue;
      }
      if (!refused.contains(copy.address)) {
        AID_LET(kept, delete_copy(service, key, copy));
        if (!kept) {
          has_deleted = true;
          continue;
        }
        refused.emplace(copy.address, *kept);
      }
      if (!copy.is_marker) {
        keep_the_longer(left.copy, refused.at(copy.address));
        left.is_visible = left.is_visible || copy.is_current;
      }
    }
    if (!has_deleted) {
      return left;
    }
    AID_LET(listed, service.list_copies(key));
    if (!listed) {
      return lacks_right(service, "list versions");
    }
    copies = std::move(*listed);
  }
  return fail(Fault::kUnavailable, "blob_store_unavailable",
              fmt::format("{} still lists copies that it says it has deleted", service.name()));
}

// Whether the answer says that the bytes are gone for good. A lock is the fault blob_locked.
Result<bool> delete_current(ObjectService& service, const ListedBlob& blob) {
  const auto response = delete_by_key(service, blob.key, blob.generation);
  if (has_status(response, 412)) {
    return fail(Fault::kConflict, "blob_changed");
  }
  if (is_no_such_blob(response)) {
    return fail(Fault::kNotFound, "blob_missing");
  }
  if (response && response->is_ok()) {
    return service.is_permanent(*response);
  }
  // On S3 no lock refuses this call, and on Azure the refusal names it.
  if (has_status(response, 409)) {
    AID_LET(lock, service.find_lock(blob.key, {.is_current = true}, *response));
    if (lock) {
      return fail(Fault::kConflict, "blob_locked", "the store has locked the blob");
    }
  }
  return service.failure(response);
}

// For a credential that cannot list copies, which is enough where the service keeps none.
Result<> remove_unseen(ObjectService& service, const ListedBlob& blob) {
  const auto head = service.call({.key = blob.key, .request = {.method = "HEAD"}});
  if (!has_status(head, 200) && !has_status(head, 404)) {
    return service.failure(head);
  }
  if (!head->header(service.version_header()).empty()) {
    return lacks_right(service, "list versions");
  }
  AID_LET(is_permanent, delete_current(service, blob));
  if (!is_permanent) {
    report(blob.key, {.reason = KeptCopy::kUnverified});
  }
  return {};
}

}  // namespace

Result<> remove_object(ObjectService& service, const ListedBlob& blob) {
  AID_LET(copies, service.list_copies(blob.key));
  if (!copies) {
    return remove_unseen(service, blob);
  }
  if (std::ranges::none_of(*copies, [&](const ObjectCopy& copy) {
        return copy.is_current && !copy.address.empty() && copy.generation == blob.generation;
      })) {
    AID_TRY(delete_current(service, blob));
    AID_LET(rest, service.list_copies(blob.key));
    if (!rest) {
      return lacks_right(service, "list versions");
    }
    copies = std::move(rest);
  }
  AID_LET(left, delete_copies(service, blob.key, std::move(*copies)));
  if (!left.copy) {
    return {};
  }
  report(blob.key, *left.copy);
  if (left.copy->reason == KeptCopy::kNotPermitted) {
    return lacks_right(service, "delete versions");
  }
  return left.is_visible ? fail(Fault::kConflict, "blob_locked", "the store has locked the blob")
                         : Result<>();
}

Result<std::optional<KeptCopy>> erase_object(ObjectService& service, const std::string& key,
                                             const std::optional<web::Response>& head) {
  bool is_known_to_be_gone = false;
  if (head) {
    const auto deleted = delete_current(
        service, {.key = key, .generation = generation_of_etag(head->header("etag"))});
    if (!deleted && deleted.error().code != "blob_missing" &&
        deleted.error().code != "blob_locked") {
      return std::unexpected(deleted.error());
    }
    is_known_to_be_gone = deleted.value_or(false) && head->header(service.version_header()).empty();
  }
  AID_LET(copies, service.list_copies(key));
  std::optional<KeptCopy> kept;
  if (copies) {
    AID_LET(left, delete_copies(service, key, std::move(*copies)));
    kept = left.copy;
  } else if (!is_known_to_be_gone) {
    kept = {.reason = KeptCopy::kUnverified};
  }
  if (kept) {
    report(key, *kept);
  }
  return kept;
}

}  // namespace aid::adapters
