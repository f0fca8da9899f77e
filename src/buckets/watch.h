#pragma once

#include "buckets/place.h"
#include "db/database.h"
#include "threads/loop.h"

namespace aid::buckets {

// Finds the objects that need a job: by listing each guarded bucket, and sooner by its events. Any
// number of workers may each run one.
class Watch : Pinned {
 public:
  // A page that a dead worker was listing is taken over after `lease`.
  Watch(db::Database& database, Clouds& clouds, OpenBuckets& buckets, Duration lease);

  // Looks at the objects that a message from a store names. It fails only if the database does.
  // Callable from any thread.
  [[nodiscard]] Result<> take_event(std::string_view message);

 private:
  struct QueueReader {
    std::unique_ptr<EventQueue> queue;
    Loop loop;
  };
  using QueueName = std::pair<BucketService, std::string>;

  [[nodiscard]] Result<> follow_buckets();
  void start_reading(const QueueName& name);
  void announce(const db::Rows& queued);

  db::Database& database_;
  Clouds& clouds_;
  OpenBuckets& buckets_;
  // Only `following_` touches them.
  std::map<QueueName, QueueReader> readers_;
  Loop following_;
  Loop listing_;
};

}  // namespace aid::buckets
