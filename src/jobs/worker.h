#pragma once

#include "jobs/attempts.h"
#include "jobs/consumer.h"
#include "jobs/inbox.h"
#include "jobs/intake.h"
#include "jobs/job_commands.h"

namespace aid::jobs {

struct WorkerOptions {
  Slots slots;
  // Of the job's lease and of its message's visibility alike.
  Duration lease = std::chrono::seconds(30);
  // See Breaker.
  Duration longest_pause = std::chrono::hours(6);
};

// The runtime that every job kind shares, as passes that WorkerService or a test calls.
// claim and stop_claiming belong to one thread, renew and settle to one each, and run_next to any.
class Worker : Pinned {
 public:
  Worker(db::Database& database, Queue& queue, Consumer& consumer, WorkerOptions options);

  [[nodiscard]] Result<IntakeCounts> claim();
  void stop_claiming() { intake_.close(); }
  [[nodiscard]] bool has_unresolved_claims() const { return intake_.has_unresolved_claims(); }

  // Runs one granted attempt on this thread. False if none was waiting.
  bool run_next();

  // Extends each lease, and ends overdue attempts. It makes no queue call, so a slow queue costs no
  // lease. Returns how many rows were locked, and so are left for another pass.
  [[nodiscard]] Result<std::size_t> renew();

  // Extends the visibility of each message whose lease was renewed. Then commits the results so
  // far, and only after that deals with their messages. Returns how many results are left for
  // another pass, as all are after a fault.
  [[nodiscard]] Result<std::size_t> settle();

  // What keeps it from its work. Does not block, whatever the passes wait for.
  [[nodiscard]] Faults faults() const;
  [[nodiscard]] std::size_t free_slots() const { return attempts_.free_slots(); }
  [[nodiscard]] bool is_idle() const { return attempts_.empty(); }
  [[nodiscard]] bool holds_leases() const { return !attempts_.leased().empty(); }
  // A consumer has ignored its deadline. Only ending the process gets its thread back.
  [[nodiscard]] bool is_stuck() const { return attempts_.any_stuck(options_.lease); }
  [[nodiscard]] const WorkerOptions& options() const { return options_; }

 private:
  [[nodiscard]] Result<std::vector<Finish>> finish(std::span<const Report> reports) const;
  [[nodiscard]] Result<Finish> finish_one(Report report) const;
  void record(Outcome outcome, Duration age) const;
  void announce(std::size_t succeeded, std::size_t exhausted) const;

  db::Database& database_;
  Consumer& consumer_;
  WorkerOptions options_;
  Inbox inbox_;
  JobCommands commands_;
  Attempts attempts_;
  Breaker breaker_;
  Intake intake_;
  StepMonitor claims_{StepMonitor::kOfAPass};
  StepMonitor renewals_{StepMonitor::kOfAPass};
  StepMonitor finishes_{StepMonitor::kOfAPass};
};

}  // namespace aid::jobs
