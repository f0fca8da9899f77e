#include "support/scanners.h"

#include "adapters/clamd/clamd_engine.h"
#include "adapters/icap/icap_engine.h"
#include "service/wiring.h"
#include "support/servers.h"

namespace aid::test {
namespace {

adapters::ScannerOptions options(std::size_t which) {
  static const Servers kScanners("scanners.py");
  return {.address = kScanners.address(which), .connections = 3, .largest_content = 4 * kMiB};
}

}  // namespace

std::unique_ptr<ScanEngine> clamd_engine() {
  return must(adapters::make_clamd_engine(options(0)));
}

std::unique_ptr<ScanEngine> icap_engine() {
  return must(adapters::make_icap_engine(options(1), {}));
}

std::unique_ptr<ScanEngine> defender_engine() {
  static const Servers kDefender("defender.py");
  const Settings settings =
      must(Settings::load({{"AID_SCAN_ENGINE", "defender"},
                           {"AID_DEFENDER_CONNECTION_STRING", kDefender.address(0)},
                           {"AID_MAX_SCAN_SIZE", "4MiB"}},
                          {}));
  must(service::provision_scanner(settings));
  return must(service::make_scan_engine(settings));
}

}  // namespace aid::test
