#include "api/rate_limit.h"

#include <fmt/core.h>

#include "api/problems.h"

namespace aid::api {
namespace {

constexpr std::chrono::seconds kBurst{10};

}  // namespace

Result<> RateLimit::admit(const std::string& caller, std::uint64_t per_second) {
  if (per_second == 0) {
    return {};
  }
  const Instant moment = now();
  const std::lock_guard lock(mutex_);
  if (moment - swept_at_ > kBurst) {
    std::erase_if(full_at_, [&](const auto& entry) { return entry.second <= moment; });
    swept_at_ = moment;
  }
  Instant& full_at = full_at_[caller];
  const Instant later = std::max(full_at, moment) + Instant::duration(std::chrono::seconds(1)) /
                                                        static_cast<std::int64_t>(per_second);
  if (later > moment + kBurst) {
    return refuse(
        "rate_limited",
        fmt::format("This key, ticket or link may make {} requests a second.", per_second));
  }
  full_at = later;
  return {};
}

}  // namespace aid::api
