#include "api/failed_logins.h"

#include <mutex>

#include "base/deadline.h"
#include "base/log.h"
#include "base/metrics.h"

namespace aid::api {

void note_failed_login(std::string_view reason) {
  static constexpr metrics::Counter kFailedLogins{
      "aid_failed_logins_total", "Requests to the API without a valid key, ticket or link."};
  static std::mutex mutex;
  static std::map<std::string, std::pair<Instant, std::uint64_t>, std::less<>> unlogged;

  kFailedLogins.add(1, {{"reason", std::string(reason)}});
  const std::lock_guard lock(mutex);
  auto& [next_line_at, count] = unlogged[std::string(reason)];
  ++count;
  if (now() >= next_line_at) {
    log::warning("login_failed", {{"reason", reason}, {"count", std::exchange(count, 0)}});
    next_line_at = now() + std::chrono::seconds(1);
  }
}

}  // namespace aid::api
