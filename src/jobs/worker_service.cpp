#include "jobs/worker_service.h"

#include <algorithm>

namespace aid::jobs {
namespace {

using namespace std::chrono_literals;

// Deferred messages come back without a hint, so this also bounds how late a retry starts.
constexpr Duration kIdlePoll = 250ms;
constexpr Duration kLongestPause = 30ms;
constexpr int kRenewalsPerLease = 3;

}  // namespace

WorkerService::WorkerService(Worker& worker)
    : worker_(worker),
      idle_poll_(20ms, std::min(kIdlePoll, worker.options().lease / kRenewalsPerLease)),
      claim_backoff_(100ms, 2s),
      renew_backoff_(20ms, 1s),
      settle_backoff_(20ms, 1s),
      claim_pace_(worker.options().slots.in_all * 3 / 4, kLongestPause),
      // Well before results hold up further claims.
      settle_pace_(worker.options().slots.in_all * 3 / 2, kLongestPause),
      slots_(worker.options().slots.in_all) {
  settling_.start([this] { return settle(); });
  renewing_.start([this] { return renew(); });
  claiming_.start([this] { return claim(); });
}

WorkerService::~WorkerService() {
  claiming_.stop();
  slots_.stop();
  renewing_.stop();
  settling_.stop();
}

void WorkerService::begin_drain() {
  drain_began_at_ = now();
  draining_ = true;
  claiming_.wake();
}

bool WorkerService::is_cut_off() const {
  const Duration lease = worker_.options().lease;
  return (worker_.holds_leases() && since(settled_at_) > lease) ||
         (draining_ && !claims_resolved_ &&
          since(std::max(claimed_at_.load(), drain_began_at_.load())) > lease);
}

void WorkerService::note_room() {
  if (!has_caught_up_) {
    claiming_.wake();
  }
  if (runs_short()) {
    const std::lock_guard lock(mutex_);
    ran_short_.notify_one();
  }
}

// Messages wait, and what is left in the slots lasts about as long as a claim takes.
bool WorkerService::runs_short() const {
  return !has_caught_up_ && worker_.free_slots() >= worker_.options().slots.in_all * 5 / 8;
}

void WorkerService::let_slots_free_up(Pace::Span longest) {
  std::unique_lock lock(mutex_);
  ran_short_.wait_for(lock, longest, [this] { return runs_short(); });
}

Duration WorkerService::claim() {
  has_caught_up_ = false;
  const bool draining = draining_;
  if (draining) {
    worker_.stop_claiming();
  }
  const Instant began = now();
  const auto counts = worker_.claim();
  if (!counts) {
    log::warning("claim_pass_failed", {counts.error()});
    return claim_backoff_.next();
  }
  claim_backoff_.reset();
  claimed_at_ = now();
  has_caught_up_ = counts->has_caught_up;

  for (std::size_t i = 0; i < counts->granted; ++i) {
    slots_.post([this] {
      worker_.run_next();
      ++ended_;
      settling_.wake();
      note_room();
    });
  }
  claims_resolved_ = draining && !worker_.has_unresolved_claims();
  let_slots_free_up(claim_pace_.pause_after(counts->messages, began, now()));
  if (counts->messages == 0) {
    return idle_poll_.next();
  }
  idle_poll_.reset();
  return counts->has_caught_up && counts->messages == 1 ? idle_poll_.next() : 0ms;
}

Duration WorkerService::renew() {
  const Duration interval = worker_.options().lease / kRenewalsPerLease;
  const auto left = worker_.renew();
  settling_.wake();
  if (left == 0U) {
    renew_backoff_.reset();
    return interval;
  }
  if (!left) {
    log::warning("renewal_failed", {left.error()});
  }
  return std::min(renew_backoff_.next(), interval);
}

Duration WorkerService::settle() {
  const bool was_idle = worker_.is_idle();
  const Instant began = now();
  const std::size_t ended = ended_.exchange(0);
  const auto left = worker_.settle();
  if (left) {
    settled_at_ = now();
  } else {
    log::warning("settle_pass_failed", {left.error()});
  }
  if (!was_idle) {
    // A suspect or the back-pressure may have been waiting for these results to go.
    note_room();
  }
  settle_pace_.rest(ended, began);
  if (left == 0U) {
    settle_backoff_.reset();
    return 1h;
  }
  return settle_backoff_.next();
}

}  // namespace aid::jobs
