#pragma once

#include <functional>
#include <map>

#include "contracts/blob_store.h"

// A bucket or a container that AID does not own. It reads objects there and tags them, and no more.
namespace aid {

enum class BucketService : std::uint8_t { kS3, kAzure };

struct BucketPlace {
  BucketService service = BucketService::kS3;
  std::string name;
  std::string prefix;
};

struct ObjectVersion {
  // A file name, so it never reaches a log.
  std::string key;
  // S3's version id. Where there is none, the ETag tells versions apart.
  std::string version;
  std::string etag;
  std::uint64_t size = 0;
  // Since 1970.
  std::int64_t written_at_ms = 0;
};

struct BucketPage {
  // In the order of their keys.
  std::vector<ObjectVersion> objects;
  // Empty after the last page.
  std::string next_marker;
};

using ObjectTags = std::map<std::string, std::string, std::less<>>;

// Both stores allow this many.
inline constexpr std::size_t kMostObjectTags = 10;

// Callable from any thread. Each call about a version fails with the code `object_missing` once the
// store no longer has exactly that one.
class Bucket : public Interface {
 public:
  // Whether it is there, and can keep a tag from landing on other bytes than it was meant for.
  [[nodiscard]] virtual Result<> check() = 0;
  // The same, and whether the guard may read and tag there. No object can make it fail.
  [[nodiscard]] virtual Result<> check_rights(const std::string& prefix) = 0;
  // Tries each kind of call that a guard makes, and returns all that stands in its way. It changes
  // nothing, because it tries to write only to a key that is not there.
  [[nodiscard]] virtual std::vector<Error> find_obstacles(const std::string& prefix) = 0;

  [[nodiscard]] virtual Result<BucketPage> list(const std::string& prefix,
                                                const std::string& marker) = 0;
  // The current version, unless `version` names another.
  [[nodiscard]] virtual Result<ObjectVersion> find(const std::string& key,
                                                   const std::string& version) = 0;

  // If no scan can vouch for it, the code is `object_unscannable` and the detail is the reason.
  [[nodiscard]] virtual Result<std::unique_ptr<BlobReader>> open(const ObjectVersion& object) = 0;
  [[nodiscard]] virtual Result<ObjectTags> read_tags(const ObjectVersion& object) = 0;
  // Stores what `change` makes of the tags, on this version and on no other. `change` is called at
  // the last moment before the write, and its fault prevents that.
  [[nodiscard]] virtual Result<> change_tags(
      const ObjectVersion& object, const std::function<Result<>(ObjectTags&)>& change) = 0;
};

// A queue of somebody else's, to which a store reports new objects.
class EventQueue : public Interface {
 public:
  // Whether the queue is there and may be read. It takes no message.
  [[nodiscard]] virtual Result<> check() = 0;
  // Hands each of the next messages to `take`, and deletes those for which that succeeds. It waits
  // at most a few seconds for some, and returns how many there were.
  [[nodiscard]] virtual Result<std::size_t> consume(
      const std::function<Result<>(std::string_view)>& take) = 0;
};

// Opens them with this process's credentials. Callable from any thread, and makes no call.
class Clouds : public Interface {
 public:
  [[nodiscard]] virtual Result<std::unique_ptr<Bucket>> open_bucket(BucketService service,
                                                                    const std::string& name) = 0;
  // `address` is an SQS queue's URL, or an Azure queue's name.
  [[nodiscard]] virtual Result<std::unique_ptr<EventQueue>> open_queue(
      BucketService service, const std::string& address) = 0;
};

[[nodiscard]] inline std::unexpected<Error> object_missing() {
  return fail(Fault::kNotFound, "object_missing");
}

}  // namespace aid
