#include "jobs/intake.h"

#include "base/map.h"

namespace aid::jobs {
namespace {

using namespace std::chrono_literals;

constexpr Duration kBusyDelay = 250ms;

}  // namespace

Result<IntakeCounts> Intake::run_pass() {
  std::size_t junk = 0;
  bool has_spare_slots = false;
  if (unclaimed_.empty() && !closed_) {
    claiming_alone_ = false;
    if (!breaker_.admits()) {
      give_back();
    } else if (suspects_.empty()) {
      const std::size_t free_slots = attempts_.free_slots();
      AID_LET(received, receive(free_slots));
      has_spare_slots = received < free_slots;
      junk = received - unclaimed_.size();
    } else {
      approach_suspect();
    }
    if (!unclaimed_.empty() && !breaker_.admits_now()) {
      give_back();
    }
  }
  AID_LET(counts, claim());
  counts.messages += junk;
  counts.has_caught_up = has_spare_slots && suspects_.empty();
  return counts;
}

void Intake::close() {
  closed_ = true;
  give_back();
}

void Intake::give_back() {
  Dispositions returned;
  const auto is_returned = [&](const Candidate& candidate) {
    if (!candidate.may_hold_lease) {
      returned.deferred.push_back({.receipt = candidate.delivery.receipt, .delay = 0ms});
    }
    return !candidate.may_hold_lease;
  };
  std::erase_if(unclaimed_, is_returned);
  std::erase_if(suspects_, is_returned);
  inbox_.apply(returned);
}

Result<std::size_t> Intake::receive(std::size_t free_slots) {
  if (free_slots == 0) {
    return 0;
  }
  suspects_hidden_at_ = now();
  AID_LET(deliveries, inbox_.receive(free_slots, lease_));
  for (Delivery& delivery : deliveries) {
    if (auto wakeup = decode_wakeup(delivery.body)) {
      unclaimed_.push_back(
          {.request = {.wakeup = std::move(*wakeup), .token = LeaseToken::generate()},
           .delivery = std::move(delivery)});
    } else {
      inbox_.preserve_as_poison(delivery, wakeup.error().code);
    }
  }
  return deliveries.size();
}

// Keeps the suspects' messages hidden, and takes the first once the worker has drained.
void Intake::approach_suspect() {
  if (since(suspects_hidden_at_) > lease_ / 4) {
    suspects_hidden_at_ = now();
    inbox_.extend(map(suspects_, [](Candidate& one) { return &one.delivery.receipt; }), lease_);
  }
  if (attempts_.empty()) {
    unclaimed_.push_back(std::move(suspects_.front()));
    suspects_.pop_front();
    claiming_alone_ = true;
  }
}

Result<IntakeCounts> Intake::claim() {
  const auto claims =
      commands_.claim(map(unclaimed_, &Candidate::request), lease_, claiming_alone_);
  if (!claims) {
    for (Candidate& candidate : unclaimed_) {
      candidate.may_hold_lease |= claims.error().fault == Fault::kOutcomeUnknown;
    }
    return std::unexpected(claims.error());
  }

  IntakeCounts counts;
  Dispositions dispositions;
  auto candidates = std::exchange(unclaimed_, {});
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    Candidate& candidate = candidates[i];
    const Claim& claim = (*claims)[i];
    const Receipt& receipt = candidate.delivery.receipt;
    if (claim.outcome == Outcome::kBusy && candidate.may_hold_lease) {
      // The lock may be our own lost call's, about to commit a lease for this token.
      unclaimed_.push_back(std::move(candidate));
      continue;
    }
    ++counts.messages;
    candidate.may_hold_lease = false;
    const auto about = log::Field::group({{"job_id", candidate.request.wakeup.job},
                                          {"attempt", claim.attempt},
                                          {"correlation_id", claim.correlation_id}});
    switch (claim.outcome) {
      case Outcome::kGranted:
        ++counts.granted;
        start(std::move(candidate), claim, about);
        break;
      case Outcome::kMustRunAlone:
        log::info("job_waits_to_run_alone", {about, {"category", claim.error}});
        suspects_.push_back(std::move(candidate));
        break;
      case Outcome::kPoison:
        inbox_.preserve_as_poison(candidate.delivery, "message_names_no_job");
        break;
      case Outcome::kExhausted:
        counts.exhausted.push_back(claim.wait);
        log::error("job_needs_attention", {about, {"category", claim.error}});
        dispositions.acknowledged.push_back(receipt);
        break;
      case Outcome::kFinished:
        log::debug("duplicate_acknowledged", {about});
        dispositions.acknowledged.push_back(receipt);
        break;
      default:
        // Never deleted: if the lease's owner dies, this may be the job's only message.
        log::debug("message_deferred", {about});
        dispositions.deferred.push_back(
            {.receipt = receipt,
             .delay = claim.outcome == Outcome::kBusy ? kBusyDelay : claim.wait});
    }
  }
  inbox_.apply(dispositions);
  return counts;
}

void Intake::start(Candidate candidate, const Claim& claim, const log::Field& about) {
  log::info("job_claimed", {about, {"workspace_id", candidate.request.wakeup.workspace}});
  const std::stop_source abandon;
  attempts_.add(std::make_shared<Attempt>(
      Attempt{.lease = {.job = candidate.request.wakeup.job, .token = candidate.request.token},
              // The grant proves that the job's row names this workspace.
              .grant = {.workspace = candidate.request.wakeup.workspace,
                        .job = candidate.request.wakeup.job,
                        .token = candidate.request.token,
                        .subject = claim.subject,
                        .deadline = Deadline::after(claim.wait),
                        .abandoned = abandon.get_token()},
              .abandon = abandon,
              .alone = claiming_alone_,
              .about = about,
              .receipt = std::move(candidate.delivery.receipt)}));
}

}  // namespace aid::jobs
