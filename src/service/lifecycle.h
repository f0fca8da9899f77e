#pragma once

#include <csignal>
#include <string_view>

#include "base/deadline.h"

namespace aid::service {

// Turns SIGTERM and SIGINT into something to wait for. Create it before any thread starts.
class StopSignals {
 public:
  StopSignals();

  // Whether one arrived within `patience`.
  [[nodiscard]] bool wait(Duration patience) const;
  void wait() const;

 private:
  sigset_t signals_{};
};

// Tells systemd, or `aid local`, that this process has started.
void announce_ready();

// Ends the process without waiting for its threads. For the job runtime that is just a crash.
[[noreturn]] void abandon_process(std::string_view why);

}  // namespace aid::service
