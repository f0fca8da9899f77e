#pragma once

#include <optional>

#include "jobs/consumer.h"
#include "jobs/step_monitor.h"

namespace aid::jobs {

// Stands in front of the claim, so that jobs spend no attempt while what their consumer needs is
// down. It goes by the consumer's own check and never by failed jobs, so no file can open it.
// One thread at a time.
class Breaker {
 public:
  // After `longest_pause` of failed checks, claims go on anyway, and their attempts fail: then
  // somebody is told. Zero never holds a claim back.
  Breaker(Consumer& consumer, Duration longest_pause)
      : consumer_(consumer), longest_pause_(longest_pause) {}

  // Checks if that is due, and says whether to take messages.
  [[nodiscard]] bool admits();
  // The same after a check of this moment, for a claim that is about to charge attempts.
  [[nodiscard]] bool admits_now();
  // Callable from any thread.
  [[nodiscard]] const StepMonitor& checks() const { return checks_; }

 private:
  void check();
  [[nodiscard]] bool is_holding() const;

  Consumer& consumer_;
  Duration longest_pause_;
  std::optional<Instant> down_since_;
  StepMonitor checks_{{.running = std::chrono::seconds(7), .when_hung = "check_timeout"}};
  std::string cause_;
  bool pause_is_over_ = false;
  Instant next_check_at_;
  Backoff backoff_{std::chrono::milliseconds(100), std::chrono::seconds(2)};
};

}  // namespace aid::jobs
