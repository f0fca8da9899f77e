// Usage: aid_simulation [COUNT [FIRST_SEED]]
//
// With a count of 1 it prints the seed's trace. With 30 or more, each rare branch must be reached.
#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "simulation/run.h"

namespace aid::simulation {
namespace {

constexpr std::uint64_t kSeedsForEveryBranch = 30;
// So many seeds are run twice, and must give the same trace.
constexpr std::uint64_t kReplayed = 3;

constexpr auto kRareBranches = std::to_array({
    "commit: replayed",
    "commit: too_late",
    "commit: backlog_full",
    "commit: no_such_document",
    "renew_outbox_claims: taken over",
    "finalize_outbox: taken over",
    "claim: granted_again",
    "claim: leased",
    "claim: too_early",
    "claim: must_run_alone",
    "claim: crowded",
    "claim: exhausted",
    "claim: finished",
    "claim: poison",
    "renew: lease_lost",
    "finish: lease_lost",
    "finish: finished",
    "finish: exhausted",
    "finish: cancelled",
    "error: subject_changed",
    "error: digest_mismatch",
    "error: gate_closed",
    "condemn: condemned",
    "a lost wake-up is sent again",
    "an event arrives twice",
    "the gate opens",
});

struct Outcome {
  std::vector<std::string> trace;
  std::set<std::string> reached;
  std::string violation;
};

Outcome run_seed(Stage& stage, std::uint64_t seed) {
  stage.reset();
  Simulator simulator(seed);
  std::string violation;
  try {
    run(stage, simulator);
  } catch (const std::runtime_error& error) {
    violation = error.what();
  }
  return {std::move(simulator.trace), std::move(simulator.reached), violation};
}

bool simulate(std::uint64_t count, std::uint64_t first) {
  Stage stage;
  std::map<std::string, std::uint64_t> seeds_reaching;
  std::uint64_t failures = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    Outcome outcome = run_seed(stage, seed);
    if (seed - first < kReplayed && run_seed(stage, seed).trace != outcome.trace) {
      outcome.violation = "it does not replay to the same trace";
    }
    for (const std::string& branch : outcome.reached) {
      ++seeds_reaching[branch];
    }
    if (count == 1) {
      fmt::print("{}\n", fmt::join(outcome.trace, "\n"));
    }
    if (!outcome.violation.empty()) {
      ++failures;
      fmt::print(stderr, "Seed {}: {}\n", seed, outcome.violation);
    }
  }
  bool reaches_all = true;
  for (const auto* branch : kRareBranches) {
    fmt::print("{:6} seeds reach {}\n", seeds_reaching[branch], branch);
    reaches_all = reaches_all && seeds_reaching[branch] > 0;
  }
  fmt::print("{} of {} seeds broke a promise.\n", failures, count);
  return failures == 0 && (reaches_all || count < kSeedsForEveryBranch);
}

}  // namespace
}  // namespace aid::simulation

int main(int count, char** words) try {
  const auto number = [&](int place, std::uint64_t fallback) {
    return place < count ? aid::parse_unsigned(words[place]) : fallback;
  };
  const auto seeds = number(1, aid::simulation::kSeedsForEveryBranch);
  const auto first = number(2, 1);
  if (!seeds || !first) {
    throw std::invalid_argument("Usage: aid_simulation [COUNT [FIRST_SEED]]");
  }
  return aid::simulation::simulate(*seeds, *first) ? 0 : 1;
} catch (const std::exception& error) {
  std::ignore = std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
