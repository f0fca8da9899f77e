#pragma once

#include <deque>
#include <vector>

#include "jobs/attempts.h"
#include "jobs/breaker.h"
#include "jobs/inbox.h"
#include "jobs/job_commands.h"

namespace aid::jobs {

struct IntakeCounts {
  std::size_t messages = 0;
  std::size_t granted = 0;
  // It had slots to spare, so one more would change nothing.
  bool has_caught_up = false;
  // The age of each job that a claim has exhausted.
  std::vector<Duration> exhausted;
};

// Turns messages into attempts. One thread at a time.
class Intake {
 public:
  Intake(const Inbox& inbox, const JobCommands& commands, Attempts& attempts, Breaker& breaker,
         Duration lease)
      : inbox_(inbox), commands_(commands), attempts_(attempts), breaker_(breaker), lease_(lease) {}

  // Claims only what gets a slot, since each lease is charged for a crash. After a fault, the next
  // pass repeats the same claims.
  [[nodiscard]] Result<IntakeCounts> run_pass();

  // Gives back the messages in hand, and receives no more. Passes still resolve a claim whose
  // reply was lost, since that may have been charged.
  void close();
  [[nodiscard]] bool has_unresolved_claims() const { return !unclaimed_.empty(); }

 private:
  struct Candidate {
    ClaimRequest request;
    Delivery delivery;
    bool may_hold_lease = false;
    Instant received_at = now();
  };

  [[nodiscard]] Result<std::size_t> receive(std::size_t free_slots);
  void give_out_slots();
  void pass_on_stale_messages();
  void approach_suspect();
  void give_back();
  [[nodiscard]] Result<IntakeCounts> claim();
  void start(Candidate candidate, const Claim& claim, const log::Field& about);

  const Inbox& inbox_;
  const JobCommands& commands_;
  Attempts& attempts_;
  Breaker& breaker_;
  Duration lease_;
  bool closed_ = false;

  // Received, but their workspace has its share of the slots. They are kept in hand, so that the
  // messages behind them can be reached.
  std::vector<Candidate> waiting_;
  std::vector<Candidate> unclaimed_;
  bool claiming_alone_ = false;
  // Jobs that must run alone. While there is one, nothing else is claimed.
  std::deque<Candidate> suspects_;
  Instant suspects_hidden_at_;
};

}  // namespace aid::jobs
