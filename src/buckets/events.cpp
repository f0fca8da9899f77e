#include "buckets/events.h"

#include "base/encoding.h"
#include "base/json.h"
#include "base/percent.h"
#include "base/text.h"

namespace aid::buckets {
namespace {

using json::object_at;
using json::string_at;

// One message may not cost more requests than this. A listing finds the rest.
constexpr std::size_t kMostEvents = 100;

ObjectEvent s3_event(const json::Object& parent, std::string key, std::string_view version) {
  return {.place = {.service = BucketService::kS3,
                    .name = std::string(string_at(object_at(parent, "bucket"), "name")),
                    .prefix = std::move(key)},
          .version = std::string(version)};
}

void add_s3_record(const json::Object& record, std::vector<ObjectEvent>& events) {
  const std::string_view name = string_at(record, "eventName");
  // MinIO also reports a change of tags, retention or legal hold as a creation.
  if (name.ends_with("ObjectCreated:Put") || name.ends_with("ObjectCreated:Post") ||
      name.ends_with("ObjectCreated:Copy") ||
      name.ends_with("ObjectCreated:CompleteMultipartUpload")) {
    const json::Object& s3 = object_at(record, "s3");
    const json::Object& object = object_at(s3, "object");
    events.push_back(
        s3_event(s3, form_decode(string_at(object, "key")), string_at(object, "versionId")));
  }
}

// Its senders differ on whether the key is encoded, so both readings are tried.
void add_event_bridge(const json::Object& detail, std::vector<ObjectEvent>& events) {
  const json::Object& object = object_at(detail, "object");
  const std::string key(string_at(object, "key"));
  events.push_back(s3_event(detail, key, string_at(object, "version-id")));
  if (const std::string decoded = form_decode(key); decoded != key) {
    events.push_back(s3_event(detail, decoded, string_at(object, "version-id")));
  }
}

void add_event_grid(std::string_view subject, std::vector<ObjectEvent>& events) {
  constexpr std::string_view kBeforeContainer = "/blobServices/default/containers/";
  if (subject.starts_with(kBeforeContainer)) {
    const auto [container, path] = cut(subject.substr(kBeforeContainer.size()), '/');
    events.push_back({.place = {.service = BucketService::kAzure,
                                .name = std::string(container),
                                .prefix = std::string(cut(path, '/').second)}});
  }
}

void add_event(const json::Object& event, std::vector<ObjectEvent>& events) {
  constexpr std::string_view kBlobCreated = "Microsoft.Storage.BlobCreated";
  for (const json::Value& record : json::array_at(event, "Records")) {
    if (record.is_object()) {
      add_s3_record(record.get_object(), events);
    }
  }
  if (string_at(event, "detail-type") == "Object Created") {
    add_event_bridge(object_at(event, "detail"), events);
  }
  // The second is the name in the schema CloudEvents.
  if (string_at(event, "eventType") == kBlobCreated || string_at(event, "type") == kBlobCreated) {
    add_event_grid(string_at(event, "subject"), events);
  }
}

}  // namespace

std::vector<ObjectEvent> events_in(std::string_view message) {
  // Event Grid writes to a queue in base64, which no JSON document is.
  const std::string text = from_base64(message).value_or(std::string(message));
  json::Array items = json::parse_array(text);
  if (const auto single = json::parse_object(text)) {
    // SNS wraps it in a notification of its own.
    items.emplace_back(json::parse_object(string_at(*single, "Message")).value_or(*single));
  }

  std::vector<ObjectEvent> events;
  for (const json::Value& item : items) {
    if (item.is_object()) {
      add_event(item.get_object(), events);
    }
  }
  std::erase_if(events, [](const ObjectEvent& event) { return event.place.prefix.empty(); });
  events.resize(std::min(events.size(), kMostEvents));
  return events;
}

}  // namespace aid::buckets
