#pragma once

#include <span>

#include "rules/rule.h"

namespace aid::rules {

inline constexpr int kLongestChain = 5;
inline constexpr Duration kProcessorTime = std::chrono::seconds(10);

// The runs that rules make of one fact, as the command record_runs takes them. It reads nothing but
// its arguments.
//
// It goes in rounds. Every rule that matches at the start of a round runs, in order, and no rule
// runs twice. One that would need a round past kLongestChain is recorded without its steps, and so
// are all that are left, tried or not, once the processor time is spent.
[[nodiscard]] json::Array plan(std::span<const Rule> rules, Subject subject,
                               Duration processor_time = kProcessorTime);

// Which of one rule's conditions hold and, if all do, what its steps would come to.
[[nodiscard]] json::Object dry_run(const Rule& rule, Subject subject);

}  // namespace aid::rules
