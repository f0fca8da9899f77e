#include "consumers/bucket/bucket_consumer.h"
#include "consumers/kinds.h"

namespace aid::consumers {

// A deployment without guarded buckets needs no such worker. With some, list_buckets misses it.
Kind bucket_kind() {
  return {.name = "bucket",
          .login = "bucket_worker",
          .commands = {"read_buckets", "claim_page", "record_page", "fail_page", "record_audits",
                       "note_objects", "queue_due_objects"},
          .scans = true,
          .metrics_port = 9484,
          .make_consumer = buckets::BucketConsumer::start};
}

}  // namespace aid::consumers
