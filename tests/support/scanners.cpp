#include "support/scanners.h"

#include "adapters/clamd/clamd_engine.h"
#include "adapters/icap/icap_engine.h"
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

}  // namespace aid::test
