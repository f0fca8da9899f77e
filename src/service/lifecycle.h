#pragma once

#include <csignal>
#include <functional>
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

// A connection may hold a socket and one more descriptor. Returns how many of them the limit on
// open files allows, which it raises as far as it may.
[[nodiscard]] std::size_t affordable_connections(std::size_t wanted);

// Whether every connection has closed within 30 seconds, and before a further signal.
[[nodiscard]] bool await_drain(const StopSignals& stop,
                               const std::function<std::size_t()>& open_connections);

// Tells systemd, or `aid local`, that this process has started.
void announce_ready();

// Ends the process without waiting for its threads. For the job runtime that is just a crash.
[[noreturn]] void abandon_process(std::string_view why);

}  // namespace aid::service
