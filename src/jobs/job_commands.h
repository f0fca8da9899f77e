#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "db/database.h"
#include "jobs/wakeup.h"

namespace aid::jobs {

struct Lease {
  JobId job;
  LeaseToken token;
};

struct ClaimRequest {
  Wakeup wakeup;
  LeaseToken token;
};

// The outcomes of the commands in sql/commands/jobs/.
enum class Outcome : std::uint8_t {
  kGranted,
  kMustRunAlone,
  kPoison,
  kRenewed,
  kSucceeded,
  // Its error was one of the kind's final ones.
  kCancelled,
  kRetry,
  kExhausted,
  kLeaseLost,
  // The job had already ended.
  kFinished,
  // Another lease is live, the backoff has not passed, its lane is full, or the kind is paused.
  kNotYet,
  // The row is locked.
  kBusy,
};

struct Claim {
  Outcome outcome = Outcome::kBusy;
  std::int64_t attempt = 0;
  // For a grant, the time until its deadline. For kNotYet, when to look again. For kExhausted, the
  // job's age.
  Duration wait{};
  std::string error;
  std::string correlation_id;
  std::string subject;
};

struct Report {
  Lease lease;
  Result<std::string> result;
};

struct Finish {
  Outcome outcome = Outcome::kBusy;
  // The backoff, or the age of a job that has just ended.
  Duration wait{};
  std::string error;
};

// The job commands, for one kind. Each answers once for each input, in order, and may be repeated.
class JobCommands {
 public:
  JobCommands(db::Database& database, std::string_view kind) : database_(database), kind_(kind) {}

  [[nodiscard]] Result<std::vector<Claim>> claim(std::span<const ClaimRequest> requests,
                                                 Duration lease, bool alone) const;
  [[nodiscard]] Result<std::vector<Outcome>> renew(std::span<const Lease> leases,
                                                   Duration lease) const;
  [[nodiscard]] Result<std::vector<Finish>> finish(std::span<const Report> reports) const;

 private:
  db::Database& database_;
  std::string kind_;
};

}  // namespace aid::jobs
