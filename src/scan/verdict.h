#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scan/report.h"

// Pure functions of a report.
namespace aid::scan {

struct Outcome {
  Verdict verdict = Verdict::kClean;
  std::optional<std::string> reason;
  std::optional<std::string> threat;

  bool operator==(const Outcome&) const = default;
};

struct Decision : Outcome {
  // The part that decided, and the names that lead to it. They are none if the file itself did.
  std::size_t part = 0;
  std::vector<std::string> where;
  // Only a limit or a policy stood in the way, which somebody may have lowered.
  bool is_by_setting = false;
  // For the person who sent the file. See apply.
  std::optional<std::string> message;
};

[[nodiscard]] std::string_view status_of(Verdict verdict);

// What holds for each part by itself, in the order of the report. What an engine says of a
// container is also in the outcome of the member that caused it.
[[nodiscard]] std::vector<Outcome> outcomes_of(const Report& report);

// The worst outcome, at the deepest part that has it.
[[nodiscard]] Decision decide(const Report& report);

}  // namespace aid::scan
