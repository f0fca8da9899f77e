#include "jobs/job_commands.h"

#include <map>

#include "base/log.h"
#include "base/map.h"

namespace aid::jobs {
namespace {

using db::Param;

Outcome outcome_of(const db::Row& row) {
  static const std::map<std::string, Outcome> kOutcomes{
      {"granted", Outcome::kGranted},
      {"granted_again", Outcome::kGranted},
      {"must_run_alone", Outcome::kMustRunAlone},
      {"poison", Outcome::kPoison},
      {"renewed", Outcome::kRenewed},
      {"succeeded", Outcome::kSucceeded},
      {"cancelled", Outcome::kCancelled},
      {"retry", Outcome::kRetry},
      {"exhausted", Outcome::kExhausted},
      {"lease_lost", Outcome::kLeaseLost},
      {"finished", Outcome::kFinished},
      {"leased", Outcome::kNotYet},
      {"too_early", Outcome::kNotYet},
      {"crowded", Outcome::kNotYet},
      {"paused", Outcome::kNotYet},
      {"busy", Outcome::kBusy},
  };
  const auto known = kOutcomes.find(row.text("outcome"));
  ensure(known != kOutcomes.end(), "a job command has a known outcome");
  return known->second;
}

Claim claim_of(const db::Row& row) {
  return {.outcome = outcome_of(row),
          .attempt = row.is_null("attempt") ? 0 : row.integer("attempt"),
          .wait = Duration(row.integer("wait_ms")),
          .error = row.text("error"),
          .correlation_id = row.text("correlation_id"),
          .subject = row.text("subject")};
}

Finish finish_of(const db::Row& row) {
  return {.outcome = outcome_of(row),
          .wait = Duration(row.integer("wait_ms")),
          .error = row.text("error")};
}

}  // namespace

Result<std::vector<Claim>> JobCommands::claim(std::span<const ClaimRequest> requests,
                                              Duration lease, bool alone) const {
  const auto each = [&](auto member) {
    return Param::array(requests, [&](const ClaimRequest& r) { return r.wakeup.*member; });
  };
  AID_LET(rows, database_.call_batch("claim_jobs", requests.size(),
                                     {kind_, each(&Wakeup::job), each(&Wakeup::workspace),
                                      each(&Wakeup::event), each(&Wakeup::event_type),
                                      Param::array(requests, &ClaimRequest::token), lease, alone}));
  return map(rows, claim_of);
}

Result<std::vector<Outcome>> JobCommands::renew(std::span<const Lease> leases,
                                                Duration lease) const {
  AID_LET(rows, database_.call_batch("renew_leases", leases.size(),
                                     {kind_, Param::array(leases, &Lease::job),
                                      Param::array(leases, &Lease::token), lease}));
  return map(rows, outcome_of);
}

Result<std::vector<Finish>> JobCommands::finish(std::span<const Report> reports) const {
  const auto each = [&](auto projection) { return Param::array(reports, projection); };
  const auto jobs = each([](const Report& r) { return r.lease.job; });
  const auto tokens = each([](const Report& r) { return r.lease.token; });
  const auto results =
      each([](const Report& r) { return r.result ? Param(*r.result) : Param(std::nullopt); });
  const auto errors = each([](const Report& r) {
    return r.result ? Param(std::nullopt) : Param(r.result.error().code);
  });
  const auto crashed =
      each([](const Report& r) { return !r.result && r.result.error().fault == Fault::kCrashed; });

  AID_LET(rows, database_.call_batch("finish_jobs", reports.size(),
                                     {kind_, jobs, tokens, results, errors, crashed}));
  return map(rows, finish_of);
}

}  // namespace aid::jobs
