#include "jobs/worker.h"

#include <algorithm>
#include <array>

#include "base/map.h"
#include "base/metrics.h"
#include "db/listener.h"

namespace aid::jobs {
namespace {

constexpr metrics::Counter kOutcomes{"aid_job_outcomes_total", "How attempts at jobs have ended."};

constexpr auto kCounted = std::to_array<std::pair<Outcome, const char*>>({
    {Outcome::kSucceeded, "succeeded"},
    {Outcome::kCancelled, "cancelled"},
    {Outcome::kRetry, "retry"},
    {Outcome::kExhausted, "needs_attention"},
});

}  // namespace

Worker::Worker(db::Database& database, Queue& queue, Consumer& consumer, WorkerOptions options)
    : database_(database),
      consumer_(consumer),
      options_(options),
      inbox_(queue, consumer.kind()),
      commands_(database, consumer.kind()),
      attempts_(options.slots),
      breaker_(consumer, options.longest_pause),
      intake_(inbox_, commands_, attempts_, breaker_, options.lease) {
  for (const auto& [outcome, name] : kCounted) {
    kOutcomes.add(0, {{"kind", std::string(consumer.kind())}, {"outcome", name}});
  }
}

Result<IntakeCounts> Worker::claim() {
  AID_LET(counts, claims_.watch([this] { return intake_.run_pass(); }));
  for (const Duration age : counts.exhausted) {
    record(Outcome::kExhausted, age);
  }
  announce(0, counts.exhausted.size());
  return counts;
}

bool Worker::run_next() {
  const AttemptPtr attempt = attempts_.start_next();
  if (!attempt) {
    return false;
  }
  auto result = consumer_.run(attempt->grant);
  if (!result) {
    log::warning(
        "attempt_failed",
        {attempt->about, result.error(), {"elapsed_ms", since(attempt->granted_at).count()}});
  }
  attempts_.end(attempt, std::move(result));
  attempts_.free_slot(attempt);
  return true;
}

Result<std::size_t> Worker::renew() {
  std::vector<AttemptPtr> live;
  for (const AttemptPtr& attempt : attempts_.leased()) {
    if (attempt->grant.deadline.passed()) {
      attempts_.end(attempt, fail(Fault::kTimeout, "attempt_timeout"));
      attempt->abandon.request_stop();
    } else {
      live.push_back(attempt);
    }
  }
  AID_LET(outcomes, renewals_.watch([&] {
    return commands_.renew(map(live, &Attempt::lease), options_.lease);
  }));
  for (std::size_t i = 0; i < live.size(); ++i) {
    if (outcomes[i] == Outcome::kRenewed) {
      attempts_.mark_renewed(live[i]);
    } else if (outcomes[i] == Outcome::kLeaseLost && attempts_.release_if_running(live[i])) {
      log::warning("lease_lost", {live[i]->about});
    }
  }
  return std::ranges::count(outcomes, Outcome::kBusy);
}

Result<std::size_t> Worker::settle() {
  const std::vector<AttemptPtr> renewed = attempts_.take_renewed();
  inbox_.extend(map(renewed, [](const AttemptPtr& one) { return &one->receipt; }), options_.lease);

  const std::vector<EndedAttempt> ended = attempts_.ended();
  const auto reports = map(ended, [](const EndedAttempt& one) {
    return Report{.lease = one.attempt->lease, .result = one.result};
  });
  AID_LET(finishes, finishes_.watch([&] { return finish(reports); }));

  Dispositions dispositions;
  for (std::size_t i = 0; i < ended.size(); ++i) {
    const Attempt& attempt = *ended[i].attempt;
    const Finish& finish = finishes[i];
    record(finish.outcome, finish.wait);
    switch (finish.outcome) {
      case Outcome::kSucceeded:
      case Outcome::kCancelled:
      case Outcome::kFinished:
        log::info("job_finished",
                  {attempt.about, {"elapsed_ms", since(attempt.granted_at).count()}});
        dispositions.acknowledged.push_back(attempt.receipt);
        break;
      case Outcome::kExhausted:
        log::error("job_needs_attention", {attempt.about, {"category", finish.error}});
        dispositions.acknowledged.push_back(attempt.receipt);
        break;
      case Outcome::kRetry:
      case Outcome::kNotYet:
        log::info("retry_scheduled",
                  {attempt.about, {"category", finish.error}, {"delay_ms", finish.wait.count()}});
        dispositions.deferred.push_back({.receipt = attempt.receipt, .delay = finish.wait});
        break;
      case Outcome::kLeaseLost:
        log::warning("lease_lost", {attempt.about});
        break;
      default:
        break;
    }
  }
  const auto count = [&](Outcome outcome) -> std::size_t {
    return std::ranges::count(finishes, outcome, &Finish::outcome);
  };
  announce(count(Outcome::kSucceeded) + count(Outcome::kFinished), count(Outcome::kExhausted));
  inbox_.apply(dispositions);

  for (std::size_t i = 0; i < ended.size(); ++i) {
    if (finishes[i].outcome != Outcome::kBusy) {
      attempts_.release(ended[i].attempt);
    }
  }
  return count(Outcome::kBusy);
}

Faults Worker::faults() const {
  Faults faults;
  breaker_.checks().add_fault_to(faults);
  // A claim waits for the check, and so would only tell the same less well.
  if (faults.empty()) {
    claims_.add_fault_to(faults);
  }
  renewals_.add_fault_to(faults);
  finishes_.add_fault_to(faults);
  return faults;
}

// One result that the database cannot store must not hold up the rest of its batch.
Result<std::vector<Finish>> Worker::finish(std::span<const Report> reports) const {
  auto together = commands_.finish(reports);
  if (together || together.error().is_transient()) {
    return together;
  }
  std::vector<Finish> finishes;
  for (const Report& report : reports) {
    AID_LET(finish, finish_one(report));
    finishes.push_back(std::move(finish));
  }
  return finishes;
}

Result<Finish> Worker::finish_one(Report report) const {
  auto finished = commands_.finish({&report, 1});
  if (!finished && !finished.error().is_transient()) {
    log::error("result_refused", {{"job_id", report.lease.job}, finished.error()});
    report.result = fail(Fault::kInternal, "result_refused");
    finished = commands_.finish({&report, 1});
  }
  AID_TRY(finished);
  return finished->front();
}

void Worker::record(Outcome outcome, Duration age) const {
  for (const auto& [counted, name] : kCounted) {
    if (counted == outcome) {
      kOutcomes.add(1, {{"kind", std::string(consumer_.kind())}, {"outcome", name}});
    }
  }
  if (outcome == Outcome::kSucceeded || outcome == Outcome::kExhausted) {
    consumer_.note_end(age);
  }
}

void Worker::announce(std::size_t succeeded, std::size_t exhausted) const {
  if (succeeded + exhausted > 0) {
    database_.notify(db::kJobEndedChannel);
  }
  if (exhausted > 0) {
    database_.notify(db::kOutboxChannel);
  }
}

}  // namespace aid::jobs
