#pragma once

#include <vector>

#include "contracts/bucket.h"

namespace aid::buckets {

// Where to look. Nothing that an event says is believed.
struct ObjectEvent {
  // Its prefix is the whole key.
  BucketPlace place;
  std::string version;
};

// The new objects that a message tells of: one from S3, as it is or through SNS or EventBridge,
// from MinIO, or from Event Grid. Empty for anything else, such as a deletion or a change of tags.
[[nodiscard]] std::vector<ObjectEvent> events_in(std::string_view message);

}  // namespace aid::buckets
