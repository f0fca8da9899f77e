#include "support/scanners.h"

#include <sys/wait.h>

#include <thread>

#include "adapters/clamd/clamd_engine.h"
#include "adapters/icap/icap_engine.h"
#include "base/text.h"
#include "cli/local/process.h"
#include "support/helpers.h"

namespace aid::test {
namespace {

using namespace std::chrono_literals;

// The system tests' own script starts them, so that both suites use one configuration.
class Scanners : Pinned {
 public:
  Scanners()
      : script_(must(cli::local::spawn(
            {.words = {AID_PYTHON, "-B", AID_TESTS_DIR "/system/scanners.py", folder_.path()},
             .environment = cli::process_environment(),
             .log = folder_.path() + "/log",
             .orphan_signal = SIGTERM}))) {
    const std::string path = folder_.path() + "/addresses";
    const auto deadline = Deadline::after(60s);
    while (!read_small_file(path) && !deadline.passed()) {
      std::this_thread::sleep_for(10ms);
    }
    addresses_ = must(read_small_file(path));
  }

  ~Scanners() {
    kill(script_, SIGTERM);
    waitpid(script_, nullptr, 0);
  }

  [[nodiscard]] adapters::ScannerOptions options(std::size_t which) const {
    return {.address = std::string(split(addresses_, ' ').at(which)),
            .connections = 3,
            .largest_content = 4 * kMiB};
  }

 private:
  TemporaryFolder folder_;
  pid_t script_;
  std::string addresses_;
};

const Scanners& scanners() {
  static const Scanners kScanners;
  return kScanners;
}

}  // namespace

std::unique_ptr<ScanEngine> clamd_engine() {
  return must(adapters::make_clamd_engine(scanners().options(0)));
}

std::unique_ptr<ScanEngine> icap_engine() {
  return must(adapters::make_icap_engine(scanners().options(1), 0s));
}

}  // namespace aid::test
