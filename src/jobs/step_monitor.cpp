#include "jobs/step_monitor.h"

#include <algorithm>

namespace aid::jobs {

void StepMonitor::add_fault_to(Faults& faults) const {
  const std::lock_guard lock(mutex_);
  const bool has_failed = !last_fault_.empty();
  const std::string_view fault = has_failed ? last_fault_ : limits_.when_hung;
  if (trying_since_ && since(*trying_since_) >= (has_failed ? limits_.failing : limits_.running) &&
      std::ranges::count(faults, fault) == 0) {
    faults.push_back(fault);
  }
}

void StepMonitor::begin() {
  const std::lock_guard lock(mutex_);
  trying_since_ = trying_since_.value_or(now());
}

void StepMonitor::end(std::string_view fault) {
  const std::lock_guard lock(mutex_);
  last_fault_ = fault;
  if (fault.empty()) {
    trying_since_.reset();
  }
}

}  // namespace aid::jobs
