#include "support/servers.h"

#include <sys/wait.h>

#include <thread>

#include "base/file.h"
#include "base/text.h"
#include "local/process.h"

namespace aid::test {

using namespace std::chrono_literals;

Servers::Servers(std::string_view script)
    : script_(must(local::spawn(
          {.words = {AID_PYTHON, "-B", std::string(AID_TESTS_DIR "/system/").append(script),
                     folder_.path()},
           .environment = process_environment(),
           .log = folder_.path() + "/log",
           .orphan_signal = SIGTERM}))) {
  const std::string path = folder_.path() + "/addresses";
  while (!read_small_file(path)) {
    if (waitpid(script_, nullptr, WNOHANG) != 0) {
      throw std::runtime_error(must(read_small_file(folder_.path() + "/log")));
    }
    std::this_thread::sleep_for(10ms);
  }
  addresses_ = must(read_small_file(path));
}

Servers::~Servers() {
  kill(script_, SIGTERM);
  waitpid(script_, nullptr, 0);
}

std::string Servers::address(std::size_t which) const {
  return std::string(split(addresses_, ' ').at(which));
}

}  // namespace aid::test
