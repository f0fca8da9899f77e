#include "buckets/watch.h"

#include <set>

#include "base/log.h"
#include "base/metrics.h"
#include "buckets/events.h"
#include "buckets/listing.h"
#include "buckets/objects.h"
#include "db/listener.h"

namespace aid::buckets {
namespace {

using namespace std::chrono_literals;

constexpr metrics::Counter kEvents{
    "aid_bucket_events_total", "Messages from guarded buckets, by whether they led to an object."};
constexpr metrics::Counter kQueueFailures{"aid_bucket_event_queue_failures_total",
                                          "Times that a queue of events could not be read."};
constexpr metrics::Gauge kTroubled{
    "aid_buckets_in_trouble", "Guarded buckets that cannot be listed, and so are not scanned."};

}  // namespace

Watch::Watch(db::Database& database, Clouds& clouds, OpenBuckets& buckets, Duration lease)
    : database_(database), clouds_(clouds), buckets_(buckets) {
  kQueueFailures.add(0);
  following_.start([this]() -> Duration {
    const auto followed = follow_buckets();
    if (!followed) {
      log::warning("buckets_not_read", {followed.error()});
    }
    return followed ? 1s : 5s;
  });
  listing_.start([this, lease]() -> Duration {
    const auto listed = list_next_page(database_, buckets_, lease);
    if (!listed) {
      log::warning("listing_not_recorded", {listed.error()});
      return 5s;
    }
    return *listed ? 0s : 1s;
  });
}

Result<> Watch::take_event(std::string_view message) {
  const std::vector<ObjectEvent> events = events_in(message);
  AID_LET(guarded, events.empty() ? db::Rows() : database_.call("read_buckets", {}));
  bool has_found_one = false;
  for (const ObjectEvent& event : events) {
    const std::string url = url_of(event.place);
    const auto row = std::ranges::find_if(
        guarded, [&](const db::Row& one) { return url.starts_with(one.text("url")); });
    // A name with a slash in it could pass for another bucket's folder.
    if (row == guarded.end() || event.place.name.contains('/')) {
      continue;
    }
    const auto bucket = buckets_.at(event.place);
    const auto object = bucket ? (*bucket)->find(event.place.prefix, event.version)
                               : std::unexpected(bucket.error());
    if (object) {
      AID_LET(queued, database_.call("note_objects",
                                     {row->text("bucket_id"), as_parameter({&*object, 1})}));
      announce(queued);
      has_found_one = true;
    }
  }
  kEvents.add(1, {{"outcome", has_found_one ? "found" : "ignored"}});
  return {};
}

Result<> Watch::follow_buckets() {
  AID_LET(guarded, database_.call("read_buckets", {}));
  std::set<QueueName> wanted;
  std::size_t troubled = 0;
  for (const db::Row& row : guarded) {
    troubled += row.boolean("has_trouble") ? 1 : 0;
    if (const auto place = parse_place(row.text("url")); place && !row.is_null("event_queue")) {
      wanted.emplace(place->service, row.text("event_queue"));
    }
  }
  kTroubled.set(troubled);

  std::erase_if(readers_, [&](const auto& reader) { return !wanted.contains(reader.first); });
  for (const QueueName& name : wanted) {
    if (!readers_.contains(name)) {
      start_reading(name);
    }
  }
  if (!guarded.empty()) {
    AID_LET(queued, database_.call("queue_due_objects", {}));
    announce(queued);
  }
  return {};
}

void Watch::start_reading(const QueueName& name) {
  QueueReader& reader = readers_[name];
  const auto read = [this, name, &reader]() -> Result<std::size_t> {
    if (!reader.queue) {
      AID_LET(opened, clouds_.open_queue(name.first, name.second));
      reader.queue = std::move(opened);
    }
    return reader.queue->consume([this](std::string_view message) { return take_event(message); });
  };
  reader.loop.start([read]() -> Duration {
    const Instant began = now();
    const auto taken = read();
    if (!taken) {
      log::warning("events_not_read", {taken.error()});
      kQueueFailures.add(1);
      return 10s;
    }
    return *taken > 0 ? 0s : 1s - since(began);
  });
}

void Watch::announce(const db::Rows& queued) {
  if (queued.at(0).integer("queued") > 0) {
    database_.notify(db::kOutboxChannel);
  }
}

}  // namespace aid::buckets
