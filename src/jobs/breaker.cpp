#include "jobs/breaker.h"

#include "base/log.h"
#include "base/metrics.h"

namespace aid::jobs {
namespace {

constexpr Duration kIdleCheckInterval = std::chrono::seconds(2);

constexpr metrics::Gauge kOpen{"aid_breaker_open",
                               "1 while the scanner, blob store or scratch space fails its check."};

}  // namespace

bool Breaker::admits() {
  if (now() >= next_check_at_) {
    check();
  }
  return !is_holding();
}

bool Breaker::admits_now() {
  if (longest_pause_ > Duration::zero() && !pause_is_over_) {
    check();
  }
  return !is_holding();
}

bool Breaker::is_holding() const {
  return down_since_ && since(*down_since_) < longest_pause_;
}

void Breaker::check() {
  const Result<> checked = checks_.watch([this] { return consumer_.check(); });
  kOpen.set(!checked);
  if (checked) {
    if (down_since_) {
      log::info("breaker_closed", {{"down_ms", since(*down_since_).count()}});
    }
    down_since_.reset();
    cause_ = {};
    pause_is_over_ = false;
    backoff_.reset();
    next_check_at_ = now() + kIdleCheckInterval;
    return;
  }
  down_since_ = down_since_.value_or(now());
  next_check_at_ = now() + backoff_.next();
  if (std::exchange(cause_, checked.error().detail) != checked.error().detail) {
    log::error("breaker_open", {checked.error()});
  }
  if (!is_holding() && !std::exchange(pause_is_over_, true)) {
    log::error("breaker_pause_over", {checked.error()});
  }
}

}  // namespace aid::jobs
