#include "consumers/kinds.h"
#include "consumers/scan/scan_consumer.h"
#include "documents/password.h"

namespace aid::consumers {

Kind scan_kind() {
  return {.name = "scan",
          .login = "worker",
          .without_it = "no file is scanned",
          .blobs = BlobRights::kRead,
          .scans = true,
          .metrics_port = 9473,
          .make_consumer = [](Services& services) -> MadeConsumer {
            AID_LET(key, documents::password_key(services.settings().text("AID_PASSWORD_KEY")));
            return std::make_unique<scan::ScanConsumer>(
                "scan", services.blobs(), services.inspector(), services.engine(), key);
          },
          .slots =
              [](const Settings& settings) {
                const std::size_t in_all = settings.number("AID_WORKER_SLOTS");
                return jobs::Slots{.in_all = in_all,
                                   .at_first = std::max<std::size_t>(
                                       {in_all / 4, 2 * capacity::Machine::measure().cores,
                                        settings.number("AID_SCANNER_CONNECTIONS")})};
              }};
}

}  // namespace aid::consumers
