#include "buckets/guards.h"

#include <fmt/core.h>

#include "buckets/objects.h"
#include "buckets/place.h"
#include "documents/outcome.h"

namespace aid::buckets {
namespace {

// By whole folders, so that a name which was cut short does not stand for another.
bool is_at_or_below(std::string_view guarded, const std::string& url) {
  return url.empty() || guarded == url || guarded.starts_with(url.ends_with('/') ? url : url + '/');
}

}  // namespace

Result<std::string> save_guard(db::Database& database, const NewGuard& guard) {
  AID_LET(rows, database.call("save_bucket", {guard.workspace, url_of(guard.place), guard.tags,
                                              guard.list_every, guard.event_queue}));
  const db::Row& saved = rows.at(0);
  if (saved.text("outcome") == "not_found") {
    return fail(Fault::kNotFound, "no_such_workspace", "the workspace has been deleted");
  }
  if (saved.text("outcome") == "overlaps") {
    return fail(Fault::kInvalid, "bucket_overlaps",
                fmt::format("{} is guarded already, and an object can have only one guard, one "
                            "workspace and one style of tags. Remove that one first.",
                            saved.text("url")));
  }
  return saved.text("bucket_id");
}

Result<json::Array> list_guards(db::Database& database, Counts counts) {
  return documents::items_of(database.call("list_buckets", {counts == Counts::kWith}));
}

Result<std::vector<json::Object>> find_guards(db::Database& database, std::string_view id_or_url,
                                              Naming naming) {
  const auto id = Uuid::parse(id_or_url);
  std::string url;
  if (!id && !id_or_url.empty()) {
    AID_LET(place, parse_place(id_or_url));
    url = url_of(place);
  }
  AID_LET(all, list_guards(database, Counts::kWithout));
  std::vector<json::Object> found;
  for (const json::Value& item : all) {
    const json::Object& guard = item.as_object();
    const std::string_view guarded = json::string_at(guard, "url");
    const bool is_part = url.starts_with(guarded) && url != guarded;
    if (is_part && naming == Naming::kWhole) {
      return fail(Fault::kInvalid, "part_of_a_bucket",
                  fmt::format("that is only a part of {}: name the whole", guarded));
    }
    if (id ? json::string_at(guard, "bucket_id") == id->text()
           : is_part || is_at_or_below(guarded, url)) {
      found.push_back(guard);
    }
  }
  if (found.empty()) {
    return fail(Fault::kNotFound, "no_such_bucket", "nothing is guarded there");
  }
  return found;
}

Result<> remove_guard(db::Database& database, std::string_view id) {
  AID_TRY(database.call("remove_bucket", {id}));
  return forget_removed(database);
}

Result<> forget_removed(db::Database& database) {
  constexpr int kBatch = 1000;
  for (bool has_more = true; has_more;) {
    AID_LET(rows, database.call("prune_removed_buckets", {std::nullopt, Duration(), kBatch}));
    has_more = !rows.at(0).is_null("next_last");
  }
  return {};
}

Result<json::Array> list_objects(db::Database& database, std::string_view id,
                                 std::string_view key_prefix, std::span<const std::string> statuses,
                                 std::size_t most) {
  AID_LET(items,
          documents::items_of(database.call("list_objects", {id, db::Param::bytes(key_prefix),
                                                             db::Param::array(statuses), most})));
  for (json::Value& item : items) {
    item = record_of(item.as_object());
  }
  return items;
}

Result<std::int64_t> rescan_objects(db::Database& database, std::string_view id,
                                    std::span<const std::string> statuses) {
  AID_LET(rows, database.call("rescan_objects", {id, db::Param::array(statuses)}));
  return rows.at(0).integer("objects");
}

}  // namespace aid::buckets
