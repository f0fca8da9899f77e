#pragma once

#include <span>

#include "base/json.h"
#include "buckets/verdict_tag.h"

// What makes the store a gate: it denies reading until the tag says clean, and denies writing or
// removing the tag.
namespace aid::buckets {

struct TaggedPlace {
  BucketPlace place;
  VerdictTag tag;
};

// With the ARNs of the guard's identities it is a bucket policy, which binds everyone else. Without
// any it is a policy for the application's own users, the only sort that binds MinIO's.
[[nodiscard]] json::Object s3_policy(std::span<const TaggedPlace> guarded,
                                     std::span<const std::string> guard_arns);

// A condition for the application's role assignment.
[[nodiscard]] std::string azure_condition(std::span<const TaggedPlace> guarded);

}  // namespace aid::buckets
