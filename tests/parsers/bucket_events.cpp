#include "base/encoding.h"
#include "base/json.h"
#include "buckets/events.h"
#include "parsers/target.h"

namespace aid::parsers {
namespace {

bool check_bucket_events(std::string_view message) {
  const auto events = buckets::events_in(message);
  require(events.size() <= 100, "one message costs a bounded number of requests");
  for (const buckets::ObjectEvent& event : events) {
    require(!event.place.prefix.empty(), "an event names an object, and never the bucket itself");
  }
  return !events.empty();
}

}  // namespace

Target bucket_events() {
  const std::string direct = R"({"Records":[{"eventName":"ObjectCreated:Put","s3":{)"
                             R"("bucket":{"name":"files"},"object":{"key":"a+b%2Bc"}}}]})";
  const std::string bridge =
      R"({"detail-type":"Object Created","detail":{)"
      R"("bucket":{"name":"files"},"object":{"key":"a b","version-id":"1"}}})";
  const std::string grid = R"([{"eventType":"Microsoft.Storage.BlobCreated",)"
                           R"("subject":"/blobServices/default/containers/files/blobs/a"}])";
  return {.name = "bucket_events",
          .check = check_bucket_events,
          .examples = {direct, json::serialize(json::Object{{"Message", direct}}), bridge, grid,
                       to_base64(grid)},
          .words = {R"("Records":[1,null],)", R"("key":"",)", "\\u0000", "%", "%00", "/", "null"}};
}

}  // namespace aid::parsers
