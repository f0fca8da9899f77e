#include "adapters/azure/copies.h"

#include "adapters/web/xml.h"

namespace aid::adapters::azure {
namespace {

constexpr std::int64_t kDayMs = Duration(std::chrono::days(1)).count();

ObjectCopy copy_of(pugi::xml_node blob, std::int64_t present_ms) {
  const pugi::xml_node properties = blob.child("Properties");
  const std::string snapshot = blob.child_value("Snapshot");
  const std::string version = blob.child_value("VersionId");
  const bool is_deleted = blob.child("Deleted").text().as_bool();
  ObjectCopy copy{.generation = generation_of_etag(properties.child_value("Etag"))};
  if (!snapshot.empty()) {
    copy.address = {{"snapshot", snapshot}};
  } else if (!version.empty() && !blob.child("IsCurrentVersion").text().as_bool()) {
    copy.address = {{"versionid", version}};
  }
  copy.is_current = copy.address.empty() && !is_deleted;
  if (is_deleted) {
    // The days are rounded down.
    const pugi::xml_text days = properties.child("RemainingRetentionDays").text();
    copy.soft_deleted = {
        .reason = KeptCopy::kSoftDeleted,
        .until_ms = days.empty()
                        ? std::nullopt
                        : std::optional(present_ms + ((days.as_int() + std::int64_t{1}) * kDayMs))};
    // Only a snapshot or a version can be deleted before its time, and not the blob itself.
    if (!copy.address.empty()) {
      copy.address["deletetype"] = "permanent";
    }
  }
  return copy;
}

}  // namespace

Result<ObjectCopies> list_copies(ObjectService& container, const std::string& key) {
  std::vector<ObjectCopy> copies;
  web::Fields query{{"restype", "container"},
                    {"comp", "list"},
                    {"prefix", key},
                    {"include", "deleted,snapshots,versions"}};
  for (;;) {
    const auto response = container.call({.query = query});
    if (is_refusal(response)) {
      return std::nullopt;
    }
    const web::Xml results(body_if_ok(response), "EnumerationResults");
    if (!results) {
      return container.failure(response);
    }
    for (const pugi::xml_node blob : results.root().child("Blobs").children("Blob")) {
      if (blob.child_value("Name") == key) {
        copies.push_back(copy_of(blob, time_of(*response)));
      }
    }
    const std::string next = results.root().child_value("NextMarker");
    if (next.empty()) {
      return copies;
    }
    if (std::exchange(query["marker"], next) == next) {
      return container.failure(response);
    }
  }
}

Result<std::optional<KeptCopy>> find_immutability(ObjectService& container, const std::string& key,
                                                  const ObjectCopy& copy,
                                                  const web::Response& refusal) {
  if (refusal.error_code == "BlobImmutableDueToLegalHold") {
    return KeptCopy{.reason = KeptCopy::kLegalHold};
  }
  if (refusal.error_code != "BlobImmutableDueToPolicy") {
    return std::nullopt;
  }
  const auto head =
      container.call({.key = key, .query = copy.address, .request = {.method = "HEAD"}});
  if (!head) {
    return container.failure(head);
  }
  // A policy of the whole container gives no date, and may outlast the one of a version.
  const auto until = web::parse_time(head->header("x-ms-immutability-policy-until-date"));
  return KeptCopy{.reason = KeptCopy::kLocked,
                  .until_ms = until >= time_of(*head) ? until : std::nullopt};
}

}  // namespace aid::adapters::azure
