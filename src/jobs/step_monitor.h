#pragma once

#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/result.h"

namespace aid::jobs {

// The codes of what keeps a process from its work. Empty if all is well.
using Faults = std::vector<std::string_view>;

// A step that a process repeats, as other threads see it. They can thus tell that it fails or hangs
// while its own thread cannot say so. One thread at a time takes the step.
class StepMonitor {
 public:
  struct Limits {
    // A failure counts once no try has succeeded for this long.
    Duration failing{};
    Duration running{};
    // The fault of a try that has run for longer.
    std::string_view when_hung;
  };

  // For a pass of a service. One that fails once, as at a restart of the database, is no outage.
  static constexpr Limits kOfAPass{.failing = std::chrono::seconds(2),
                                   .running = std::chrono::seconds(9),
                                   .when_hung = "pass_timeout"};

  explicit StepMonitor(Limits limits) : limits_(limits) {}

  // Returns the Result of `step`.
  template <typename Step>
  [[nodiscard]] auto watch(const Step& step) {
    begin();
    auto result = step();
    end(result ? std::string_view() : result.error().code);
    return result;
  }

  void add_fault_to(Faults& faults) const;

 private:
  void begin();
  void end(std::string_view fault);

  Limits limits_;
  mutable std::mutex mutex_;
  // When the first try began that has not succeeded.
  std::optional<Instant> trying_since_;
  std::string_view last_fault_;
};

}  // namespace aid::jobs
