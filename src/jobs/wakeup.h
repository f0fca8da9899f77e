#pragma once

#include <string>
#include <string_view>

#include "base/ids.h"
#include "base/result.h"

namespace aid::jobs {

// A queue message. It says "look at this job" and authorises nothing.
struct Wakeup {
  EventId event;
  std::string event_type;
  WorkspaceId workspace;
  JobId job;

  bool operator==(const Wakeup&) const = default;
};

[[nodiscard]] std::string encode(const Wakeup& wakeup);

// Reads JSON, plain or in base64. No error repeats any part of the body.
[[nodiscard]] Result<Wakeup> decode_wakeup(std::string_view body);

}  // namespace aid::jobs
