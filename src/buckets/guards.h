#pragma once

#include <optional>
#include <span>

#include "base/json.h"
#include "contracts/bucket.h"
#include "db/database.h"

// What operators do with guarded buckets. A guard is one prefix, as the command list_buckets has
// it.
namespace aid::buckets {

struct NewGuard {
  BucketPlace place;
  WorkspaceId workspace;
  // Each that is not given stays as it is, or gets its default. An empty queue means none.
  std::optional<std::string> tags;
  std::optional<Duration> list_every;
  std::optional<std::string> event_queue;
};

// Returns its id. For a prefix that is guarded already, it changes the listing and the events.
[[nodiscard]] Result<std::string> save_guard(db::Database& database, const NewGuard& guard);

enum class Counts : std::uint8_t { kWith, kWithout };
[[nodiscard]] Result<json::Array> list_guards(db::Database& database, Counts counts);

// Whether a URL may also name a part of what is guarded.
enum class Naming : std::uint8_t { kWhole, kOrPart };
// The one with this id, or all at and below this URL, or all of them if it is empty. Fails if that
// makes none.
[[nodiscard]] Result<std::vector<json::Object>> find_guards(db::Database& database,
                                                            std::string_view id_or_url,
                                                            Naming naming);

// The tags in the store stay as they are.
[[nodiscard]] Result<> remove_guard(db::Database& database, std::string_view id);
// Deletes the rows of removed guards. If this is cut short, the maintenance process carries on.
[[nodiscard]] Result<> forget_removed(db::Database& database);

// As record_of gives them, newest first.
[[nodiscard]] Result<json::Array> list_objects(db::Database& database, std::string_view id,
                                               std::string_view key_prefix,
                                               std::span<const std::string> statuses,
                                               std::size_t most);
// Has blocked objects judged anew, and returns how many.
[[nodiscard]] Result<std::int64_t> rescan_objects(db::Database& database, std::string_view id,
                                                  std::span<const std::string> statuses);

}  // namespace aid::buckets
