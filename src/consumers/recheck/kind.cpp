#include <algorithm>

#include "base/log.h"
#include "consumers/kinds.h"
#include "consumers/scan/scan_consumer.h"
#include "documents/recheck.h"

namespace aid::consumers {
namespace {

// Rechecks share the scanner with uploads that somebody waits for.
constexpr std::size_t kMostRechecksAtOnce = 2;

// Tells the database of signatures that it may not know, so that recent versions are rechecked.
scan::ScanConsumer::OnSignatures signature_reporter(db::Database& database, Duration recent) {
  return [&database, recent, known = std::string()](const std::string& signatures) mutable {
    if (signatures == known || recent == Duration::zero()) {
      return;
    }
    const auto are_new = documents::report_signatures(database, signatures, recent);
    if (!are_new) {
      log::warning("signatures_not_reported", {are_new.error()});
      return;
    }
    known = signatures;
    if (*are_new) {
      log::info("new_signatures", {{"signatures", signatures}});
    }
  };
}

MadeConsumer make_recheck_consumer(Services& services) {
  const bool has_signatures = services.engine().name() != "development";
  return std::make_unique<scan::ScanConsumer>(
      "recheck", services.blobs(), services.inspector(), services.engine(), "",
      has_signatures ? signature_reporter(services.database(),
                                          services.settings().duration("AID_RECHECK_RECENT"))
                     : nullptr);
}

}  // namespace

Kind recheck_kind() {
  return {.name = "recheck",
          .login = "recheck_worker",
          .without_it = "no recheck runs",
          .commands = {"report_signatures"},
          .blobs = BlobRights::kRead,
          .scans = true,
          .metrics_port = 9474,
          .make_consumer = make_recheck_consumer,
          .slots = [](const Settings& settings) {
            return jobs::Slots{
                std::min<std::size_t>(settings.number("AID_WORKER_SLOTS"), kMostRechecksAtOnce)};
          }};
}

}  // namespace aid::consumers
