#include "buckets/place.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"

namespace aid::buckets {
namespace {

constexpr std::size_t kLongestPrefix = 1024;

std::unexpected<Error> refuse_place(std::string why) {
  return fail(Fault::kInvalid, "invalid_bucket", std::move(why));
}

bool is_control(char c) {
  return static_cast<unsigned char>(c) < ' ';
}

}  // namespace

Result<BucketPlace> parse_place(std::string_view url) {
  const auto [written_scheme, rest] = cut(url, ':');
  const std::string scheme = to_lower(written_scheme);
  if ((scheme != "s3" && scheme != "azure") || !rest.starts_with("//")) {
    return refuse_place("a bucket is named as s3://BUCKET/PREFIX or azure://CONTAINER/PREFIX");
  }
  const auto [name, prefix] = cut(rest.substr(2), '/');
  if (name.size() < 3 || !is_plain_name(name)) {
    return refuse_place(
        "the name of a bucket or container has three or more letters, digits, dots and hyphens");
  }
  // Each of these would guard nothing, and look as if it did.
  if (prefix.contains('*') || prefix.starts_with('/')) {
    return refuse_place(
        "the prefix is the start of the keys, without a wildcard and without a slash in front");
  }
  if (prefix.size() > kLongestPrefix || !is_utf8(prefix) ||
      std::ranges::any_of(prefix, is_control)) {
    return refuse_place("the prefix is at most 1,024 bytes of UTF-8, without control characters");
  }
  return BucketPlace{.service = scheme == "s3" ? BucketService::kS3 : BucketService::kAzure,
                     .name = std::string(name),
                     .prefix = std::string(prefix)};
}

std::string url_of(const BucketPlace& place) {
  return fmt::format("{}://{}/{}", place.service == BucketService::kS3 ? "s3" : "azure", place.name,
                     place.prefix);
}

Result<Bucket*> OpenBuckets::at(const BucketPlace& place) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Bucket>& known = open_[{place.service, place.name}];
  if (!known) {
    AID_LET(opened, clouds_.open_bucket(place.service, place.name));
    known = std::move(opened);
  }
  return known.get();
}

}  // namespace aid::buckets
