#pragma once

#include <string>

#include "base/json.h"

namespace aid::reconcile {

struct Advice {
  // A stable word for the situation.
  std::string_view state;
  std::string why;
  // A command in it is between backticks.
  std::string next_step;
};

// What a row of explain_jobs comes to, with the troubles of the processes and the blob's fault.
[[nodiscard]] Advice advise(const json::Object& explanation);

}  // namespace aid::reconcile
