#include "jobs/worker_service.h"

#include <algorithm>

namespace aid::jobs {
namespace {

using namespace std::chrono_literals;

// Deferred messages come back without a hint, so this also bounds how late a retry starts.
constexpr Duration kIdlePoll = 250ms;
constexpr int kRenewalsPerLease = 3;

}  // namespace

WorkerService::WorkerService(Worker& worker)
    : worker_(worker),
      claim_backoff_(100ms, 2s),
      keep_backoff_(20ms, 1s),
      slots_(worker.options().slots) {
  keeping_.start([this] { return keep(); });
  claiming_.start([this] { return claim(); });
}

WorkerService::~WorkerService() {
  claiming_.stop();
  slots_.stop();
  keeping_.stop();
}

void WorkerService::begin_drain() {
  draining_ = true;
  claiming_.wake();
}

bool WorkerService::is_cut_off() const {
  return since(std::min(claimed_at_.load(), settled_at_.load())) > worker_.options().lease;
}

Duration WorkerService::claim() {
  const bool draining = draining_;
  if (draining) {
    worker_.stop_claiming();
  }
  const auto counts = worker_.claim();
  if (!counts) {
    log::warning("claim_pass_failed", {counts.error()});
    return claim_backoff_.next();
  }
  claim_backoff_.reset();
  claimed_at_ = now();

  for (std::size_t i = 0; i < counts->granted; ++i) {
    slots_.post([this] {
      worker_.run_next();
      keeping_.wake();
      claiming_.wake();
    });
  }
  claims_resolved_ = draining && !worker_.has_unresolved_claims();
  return counts->messages > 0 ? 0ms
                              : std::min(kIdlePoll, worker_.options().lease / kRenewalsPerLease);
}

Duration WorkerService::keep() {
  if (const Instant started = now(); started >= renew_at_) {
    if (const auto renewed = worker_.renew()) {
      renew_at_ = started + worker_.options().lease / kRenewalsPerLease;
    } else {
      log::warning("renewal_failed", {renewed.error()});
    }
  }

  const bool was_idle = worker_.is_idle();
  const auto left = worker_.settle();
  if (!left) {
    log::warning("settle_pass_failed", {left.error()});
  } else {
    settled_at_ = now();
  }
  if (!was_idle) {
    // A suspect or the back-pressure may have been waiting for these results to go.
    claiming_.wake();
  }

  const auto until_renewal = std::chrono::ceil<Duration>(renew_at_ - now());
  if (left == 0U && until_renewal > 0ms) {
    keep_backoff_.reset();
    return until_renewal;
  }
  return std::min(keep_backoff_.next(), worker_.options().lease / kRenewalsPerLease);
}

}  // namespace aid::jobs
