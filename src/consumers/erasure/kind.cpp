#include "consumers/erasure/erasure_consumer.h"
#include "consumers/kinds.h"

namespace aid::consumers {

Kind erasure_kind() {
  return {.name = "erasure",
          .login = "erasure_worker",
          .without_it = "deleted files are not erased",
          .commands = {"open_erasure"},
          .blobs = BlobRights::kWrite,
          .metrics_port = 9478,
          .make_consumer = [](Services& services) -> MadeConsumer {
            return std::make_unique<erasure::ErasureConsumer>(services.database(),
                                                              services.blobs());
          }};
}

}  // namespace aid::consumers
