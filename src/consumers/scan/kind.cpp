#include "consumers/kinds.h"
#include "consumers/scan/scan_consumer.h"

namespace aid::consumers {

Kind scan_kind() {
  return {.name = "scan",
          .login = "worker",
          .without_it = "no file is scanned",
          .blobs = BlobRights::kRead,
          .scans = true,
          .metrics_port = 9473,
          .make_consumer = [](Services& services) -> MadeConsumer {
            return std::make_unique<scan::ScanConsumer>("scan", services.blobs(),
                                                        services.inspector(), services.engine());
          }};
}

}  // namespace aid::consumers
