#pragma once

#include <functional>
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
  // The names that lead from the file to the part that decided. Empty if the file itself did.
  std::vector<std::string> where;
  // Only a limit or a policy stood in the way, which somebody may have lowered.
  bool is_by_setting = false;
};

[[nodiscard]] std::string_view status_of(Verdict verdict);

// What holds for each part by itself, in the order of the report. What an engine says of a
// container is also in the outcome of the member that caused it.
[[nodiscard]] std::vector<Outcome> outcomes_of(const Report& report);

// The worst outcome, at the deepest part that has it.
[[nodiscard]] Decision decide(const Report& report);

struct Policy {
  std::function<bool(std::string_view media_type)> admits;
};

// A threat and a limit say more than a refusal does, and stay.
[[nodiscard]] Decision apply(const Policy& policy, const Report& report);

}  // namespace aid::scan
