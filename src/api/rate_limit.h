#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "base/deadline.h"
#include "base/result.h"

namespace aid::api {

// A token bucket for each caller, which holds ten seconds' worth. Callable from any thread.
class RateLimit {
 public:
  // `caller` is known to be a key, a ticket or a link, so strangers take no memory. A rate of zero
  // is no limit.
  [[nodiscard]] Result<> admit(const std::string& caller, std::uint64_t per_second);

 private:
  std::mutex mutex_;
  // When each bucket is full again. A full one has no entry.
  std::map<std::string, Instant> full_at_;
  Instant swept_at_;
};

}  // namespace aid::api
