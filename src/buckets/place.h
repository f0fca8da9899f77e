#pragma once

#include <mutex>

#include "contracts/bucket.h"

namespace aid::buckets {

// Of s3://BUCKET/PREFIX or azure://CONTAINER/PREFIX. The prefix is taken as it stands, as the
// stores' own commands take it.
[[nodiscard]] Result<BucketPlace> parse_place(std::string_view url);
// With the slash after the name, so that one place holds another exactly if its URL starts that
// one's.
[[nodiscard]] std::string url_of(const BucketPlace& place);

// Keeps each bucket open, with its connections and its credential. Callable from any thread.
class OpenBuckets : Pinned {
 public:
  explicit OpenBuckets(Clouds& clouds) : clouds_(clouds) {}

  [[nodiscard]] Result<Bucket*> at(const BucketPlace& place);

 private:
  Clouds& clouds_;
  std::mutex mutex_;
  std::map<std::pair<BucketService, std::string>, std::unique_ptr<Bucket>> open_;
};

}  // namespace aid::buckets
