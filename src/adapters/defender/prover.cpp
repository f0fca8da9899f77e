#include "adapters/defender/prover.h"

#include "adapters/scanner/probe_files.h"
#include "adapters/scanner/remote_engine.h"
#include "base/log.h"
#include "base/units.h"

namespace aid::adapters::defender {
namespace {

using namespace std::chrono_literals;

constexpr Duration kRoundInterval = 5min;
// Every byte is billed. Defender reports a blob that is over its own limit, which is far higher.
constexpr std::uint64_t kLargestBilledProbe = 101 * kMiB;
// As many as the largest batch of small parts has.
constexpr std::size_t kMembersOfProbe = 200;
// Other processes share the container, and their clocks and settings may differ.
constexpr Duration kLeastAgeOfLeftovers = 1h;

}  // namespace

std::unexpected<Error> no_result_for_a_probe() {
  return fail(Fault::kTimeout, "scanner_timeout",
              "Defender for Storage has put no result on a probe: check that on-upload malware "
              "scanning is on for the account, stores its results as index tags, does not exclude "
              "AID_DEFENDER_CONTAINER, and has not reached its monthly cap");
}

Standing Prover::step() {
  if (const std::unique_lock stepping(step_mutex_, std::try_to_lock); stepping) {
    if (!probes_.empty() || begins_round()) {
      if (const Result<bool> has_ended = advance(); has_ended != false) {
        end_round(has_ended);
      }
    }
    sweep();
  }
  const std::lock_guard lock(mutex_);
  return standing_;
}

void Prover::doubt() {
  const std::lock_guard lock(mutex_);
  is_in_doubt_ = true;
}

void Prover::require_size(std::uint64_t size) {
  const std::lock_guard lock(mutex_);
  wanted_size_ = std::max(wanted_size_, size);
}

bool Prover::begins_round() {
  const std::lock_guard lock(mutex_);
  // After a failure nothing shortens the pause, or a busy worker would flood the alerts.
  const bool is_asked_for =
      !standing_.fault && (is_in_doubt_ || standing_.proven_size < wanted_size_);
  if (!is_asked_for && now() < next_round_at_) {
    return false;
  }
  began_at_ = now();
  is_in_doubt_ = false;
  standing_.is_probing = true;
  standing_.unanswered_since = began_at_;
  return true;
}

Result<bool> Prover::advance() {
  if (probes_.empty()) {
    AID_TRY(submit(ProbeStream(std::string(kHarmlessProbe))));
    return false;
  }
  AID_LET(has_all, collect_results());
  if (!has_all) {
    return false;
  }
  return probed_size_ == 0 ? judge_harmless() : judge_threats();
}

Result<> Prover::submit(SizedStream&& file) {
  AID_TRY(probes_.emplace_back(container_).blob.upload(file, Deadline::after(wait_)));
  submitted_at_ = now();
  return {};
}

Result<bool> Prover::collect_results() {
  for (Probe& probe : probes_) {
    if (!probe.report) {
      AID_LET(report, probe.blob.result(Deadline::after(kSignOfLife)));
      probe.report = std::move(report);
    }
    if (!probe.report) {
      // What was uploaded during an outage never gets a result, so only a new probe shows its end.
      const Duration patience = probed_size_ == 0 ? std::min(wait_, 2 * kLongestSilence) : wait_;
      return since(submitted_at_) < patience ? Result<bool>(false) : no_result_for_a_probe();
    }
  }
  return true;
}

Result<bool> Prover::judge_harmless() {
  if (probes_.front().report.value_or(ScanReport()).verdict != Verdict::kClean) {
    return fail(Fault::kUnavailable, "scanner_error",
                "Defender for Storage does not answer \"No threats found\" for a harmless probe");
  }
  // A credential that cannot delete would leave a copy of every file.
  AID_LET(kept, probes_.front().blob.withdraw());
  probes_.clear();
  {
    const std::lock_guard lock(mutex_);
    standing_.account_keeps_copies = kept.has_value();
    standing_.unanswered_since.reset();
    if (standing_.proven_size >= wanted_size_) {
      return true;
    }
    probed_size_ = wanted_size_;
  }
  AID_TRY(submit(ProbeStream(eicar())));
  AID_TRY(submit(eicar_at_the_end(std::min(probed_size_, kLargestBilledProbe), kMembersOfProbe)));
  AID_TRY(submit(ProbeStream(encrypted_zip())));
  AID_TRY(submit(ProbeStream(eicar_behind_encryption())));
  return false;
}

Result<bool> Prover::judge_threats() {
  auto next = [probe = probes_.begin()]() mutable {
    return (probe++)->report.value_or(ScanReport());
  };
  if (next().verdict != Verdict::kMalicious) {
    return misconfigured(
        "the EICAR test file is not tagged \"Malicious\" in AID_DEFENDER_CONTAINER: check that "
        "nothing but Defender for Storage writes index tags there");
  }
  if (next().verdict != Verdict::kMalicious) {
    return misconfigured(
        "Defender for Storage does not find the EICAR test file at the end of a tar archive of "
        "AID_MAX_SCAN_SIZE: lower that");
  }
  const bool reports_encryption = next().reason == "encrypted";
  const bool finds_threat_behind_it = next().verdict == Verdict::kMalicious;
  log::info("scanner_proven", {{"engine", "defender"}});
  const std::lock_guard lock(mutex_);
  standing_.proven_size = probed_size_;
  standing_.searches_past_encryption = reports_encryption && finds_threat_behind_it;
  return true;
}

void Prover::end_round(const Result<bool>& outcome) {
  probes_.clear();
  // A harmless probe raises no alert, and so may be repeated sooner.
  const Duration longest_pause =
      std::exchange(probed_size_, 0) == 0 ? kLongestSilence : kRoundInterval;
  const std::lock_guard lock(mutex_);
  standing_.is_probing = false;
  standing_.unanswered_since.reset();
  if (outcome) {
    standing_.fault.reset();
    standing_.passed_at = began_at_;
    backoff_.reset();
  } else {
    standing_.fault = outcome.error();
  }
  next_round_at_ = now() + (outcome ? kRoundInterval : std::min(backoff_.next(), longest_pause));
}

void Prover::sweep() {
  if (now() < sweep_at_) {
    return;
  }
  const auto has_more = container_.delete_leftovers(std::max(kLeastAgeOfLeftovers, 2 * wait_));
  if (!has_more) {
    log::warning("defender_leftovers_not_deleted", {has_more.error()});
  }
  sweep_at_ = has_more == true ? now() : now() + kRoundInterval;
}

}  // namespace aid::adapters::defender
