#pragma once

#include <string_view>
#include <vector>

#include "base/json.h"
#include "scan/policy.h"

// All that is said of a file to somebody who waits for its verdict.
namespace aid::scan {

struct Examined {
  Report report;
  std::vector<Found> findings;
  Decision decision;
};

[[nodiscard]] Examined judge(Report report, const Policy& policy, std::uint64_t most_pixels);

// A fault is "timed_out" or "failed".
[[nodiscard]] std::string_view status_of(const Result<Examined>& examined);

// Has security_status, reason, message, scan and findings, as a version in the API has them.
[[nodiscard]] json::Object verdict_as_json(const Result<Examined>& examined,
                                           std::string_view engine);

}  // namespace aid::scan
