#include "jobs/intake.h"

#include "base/map.h"

namespace aid::jobs {
namespace {

using namespace std::chrono_literals;

constexpr Duration kBusyDelay = 250ms;
constexpr std::size_t kMostWaiting = 1024;
constexpr Duration kLongestInHand = 2s;
// Long enough for an idle worker to have a chance of being the next to ask.
constexpr Duration kPassingOnDelay = 150ms;

}  // namespace

Result<IntakeCounts> Intake::run_pass() {
  // Messages that this pass has received and not claimed.
  std::size_t set_aside = 0;
  bool has_spare_slots = false;
  if (unclaimed_.empty() && !closed_) {
    claiming_alone_ = false;
    pass_on_stale_messages();
    if (!breaker_.admits()) {
      give_back();
    } else if (suspects_.empty()) {
      const std::size_t free_slots = attempts_.free_slots();
      AID_LET(received, receive(std::min(free_slots, kMostWaiting - waiting_.size())));
      give_out_slots();
      has_spare_slots = received < free_slots && waiting_.empty();
      set_aside = received - std::min(received, unclaimed_.size());
    } else {
      approach_suspect();
    }
    if (!unclaimed_.empty() && !breaker_.admits_now()) {
      give_back();
    }
  }
  AID_LET(counts, claim());
  counts.messages += set_aside;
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
  std::erase_if(waiting_, is_returned);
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
      waiting_.push_back(
          {.request = {.wakeup = std::move(*wakeup), .token = LeaseToken::generate()},
           .delivery = std::move(delivery)});
    } else {
      inbox_.preserve_as_poison(delivery, wakeup.error().code);
    }
  }
  return deliveries.size();
}

void Intake::give_out_slots() {
  const auto chosen = attempts_.share_out(
      map(waiting_, [](const Candidate& one) { return one.request.wakeup.workspace; }));
  std::vector<bool> is_chosen(waiting_.size());
  for (const std::size_t place : chosen) {
    is_chosen[place] = true;
  }
  std::vector<Candidate> received = std::exchange(waiting_, {});
  for (std::size_t place = 0; place < received.size(); ++place) {
    (is_chosen[place] ? unclaimed_ : waiting_).push_back(std::move(received[place]));
  }
}

// Another worker may have room for them.
void Intake::pass_on_stale_messages() {
  Dispositions returned;
  std::erase_if(waiting_, [&](const Candidate& candidate) {
    const bool is_stale = since(candidate.received_at) > std::min(kLongestInHand, lease_ / 4);
    if (is_stale) {
      returned.deferred.push_back(
          {.receipt = candidate.delivery.receipt, .delay = kPassingOnDelay});
    }
    return is_stale;
  });
  inbox_.apply(returned);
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
