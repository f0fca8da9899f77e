#pragma once

#include "buckets/verdict_tag.h"
#include "buckets/watch.h"
#include "consumers/kind.h"

namespace aid::buckets {

// Scans one version of an object in a guarded bucket, and tags it. The tag is written before the
// job ends, so an attempt that is cut short is only repeated.
class BucketConsumer final : public jobs::Consumer {
 public:
  [[nodiscard]] static consumers::MadeConsumer start(consumers::Services& services);

  explicit BucketConsumer(consumers::Services& services);

  [[nodiscard]] std::string_view kind() const override { return "bucket"; }
  // It asks no bucket, since one that is down must not hold up the others.
  [[nodiscard]] Result<> check() override;
  [[nodiscard]] Result<std::string> run(const jobs::Grant& grant) override;

 private:
  struct Task {
    const jobs::Grant& grant;
    // From the hook start_object_scans.
    const json::Object& subject;
    Bucket& bucket;
    ObjectVersion object;
    const VerdictTag& tag;
    // The status that the database has for it.
    std::string_view recorded;
  };

  [[nodiscard]] static Result<json::Object> restore_tag(const Task& task);
  [[nodiscard]] Result<json::Object> scan_and_tag(const Task& task);
  [[nodiscard]] Result<json::Object> judge(const Task& task);
  // A status that has no tag removes it.
  [[nodiscard]] static Result<> write_tag(const Task& task, std::string_view status);

  scan::Inspector& inspector_;
  ScanEngine& engine_;
  std::uint64_t largest_upload_;
  OpenBuckets buckets_;
  Watch watch_;
  std::unique_ptr<Interface> listener_;
};

}  // namespace aid::buckets
