#include "buckets/listing.h"

#include "base/log.h"
#include "base/map.h"
#include "base/metrics.h"
#include "buckets/objects.h"
#include "buckets/verdict_tag.h"
#include "db/listener.h"
#include "threads/concurrently.h"

namespace aid::buckets {
namespace {

constexpr std::size_t kAuditsAtOnce = 8;

constexpr metrics::Counter kWrongTags{"aid_bucket_wrong_tags_total",
                                      "Verdict tags that somebody else had changed or removed."};

enum class Audit : std::uint8_t { kAsRecorded, kGone, kMistagged };

Result<BucketPage> read_page(OpenBuckets& buckets, const BucketPlace& place, const db::Row& claim) {
  const std::string marker = claim.text("marker");
  AID_LET(bucket, buckets.at(place));
  // A page that is recorded ends the trouble, which may have been with another right than listing.
  if (claim.boolean("has_trouble")) {
    AID_TRY(bucket->check_rights(place.prefix));
  } else if (marker.empty()) {
    AID_TRY(bucket->check());
  }
  return bucket->list(place.prefix, marker);
}

Audit audit(Bucket& bucket, const VerdictTag& tag, const json::Object& described) {
  const auto tags = bucket.read_tags(object_version_of(described));
  if (!tags) {
    return tags.error().code == "object_missing" ? Audit::kGone : Audit::kAsRecorded;
  }
  const bool is_right =
      tag.value_in(*tags) == tag.value_for(json::string_at(described, "security_status"));
  return is_right || !tag.fits_beside(*tags) ? Audit::kAsRecorded : Audit::kMistagged;
}

Result<> audit_all(db::Database& database, Bucket& bucket, const db::Row& claim,
                   const db::Rows& doubted) {
  const VerdictTag& tag = verdict_tag(claim.text("tags"));
  const auto objects = map(doubted, [](const db::Row& row) {
    return json::parse_object(row.text("object")).value_or(json::Object());
  });
  // A store that has gone silent must not cost its timeout a thousand times over.
  const Deadline deadline = Deadline::after(std::chrono::seconds(10));
  const auto audits = map_concurrently<json::Object>(
      objects, kAuditsAtOnce, [&](const json::Object& object) -> std::optional<Audit> {
        return deadline.passed() ? std::nullopt : std::optional(audit(bucket, tag, object));
      });

  std::vector<std::string_view> seen;
  std::vector<std::string_view> gone;
  std::vector<std::string_view> mistagged;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const std::string_view id = json::string_at(objects[i], "object_id");
    if (audits[i]) {
      (audits[i] == Audit::kGone ? gone : seen).push_back(id);
    }
    if (audits[i] == Audit::kMistagged) {
      mistagged.push_back(id);
      log::warning("wrong_tag_found", {{"subject_id", id}});
    }
  }
  kWrongTags.add(mistagged.size());
  AID_TRY(database.call("record_audits", {claim.text("bucket_id"), db::Param::array(seen),
                                          db::Param::array(gone), db::Param::array(mistagged)}));
  return {};
}

}  // namespace

Result<bool> list_next_page(db::Database& database, OpenBuckets& buckets, Duration lease) {
  const auto token = LeaseToken::generate();
  AID_LET(claims, database.call("claim_page", {token, lease}));
  if (claims.empty()) {
    return false;
  }
  const db::Row& claim = claims.front();
  const std::string id = claim.text("bucket_id");
  AID_LET(place, parse_place(claim.text("url")));

  const auto page = read_page(buckets, place, claim);
  if (!page) {
    log::warning("bucket_not_listed", {{"bucket_id", id}, page.error()});
    AID_TRY(database.call("fail_page", {id, token, page.error().detail}));
    return true;
  }
  const std::string last_key = page->objects.empty() ? "" : page->objects.back().key;
  AID_LET(doubted, database.call("record_page", {id, token, as_parameter(page->objects),
                                                 db::Param::bytes(last_key), page->next_marker}));
  database.notify(db::kOutboxChannel);

  if (!doubted.empty()) {
    AID_LET(bucket, buckets.at(place));
    AID_TRY(audit_all(database, *bucket, claim, doubted));
  }
  return true;
}

}  // namespace aid::buckets
