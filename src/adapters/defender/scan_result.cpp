#include "adapters/defender/scan_result.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "adapters/scanner/line.h"
#include "base/text.h"

namespace aid::adapters::defender {
namespace {

// In lower case, since Microsoft's own pages disagree about the capitals.
constexpr std::string_view kResultTag = "malware scanning scan result";
constexpr std::string_view kNoThreats = "no threats found";
// An error is this and two digits. Its wording has changed over the years, and its number has not.
constexpr std::string_view kErrorPrefix = "sam2592";
constexpr std::uint64_t kDelayed = 15;
// The tag names no threat. Only the security alert does.
constexpr const char* kThreat = "Defender.Malicious";

struct Obstacle {
  std::uint64_t number;
  const char* reason;
};
constexpr auto kObstacles = std::to_array<Obstacle>(
    {{6, "too_large"}, {10, "encrypted"}, {11, "too_deep"}, {12, "damaged"}});

struct Failure {
  std::uint64_t number;
  Fault fault;
  std::string_view code;
  std::string_view meaning;
};
constexpr auto kFailures = std::to_array<Failure>({
    {1, Fault::kUnavailable, "scanner_error", "it had an internal error"},
    {3, Fault::kDenied, "scanner_misconfigured",
     "it may not read the container; turn malware scanning off and on again"},
    {4, Fault::kUnavailable, "scanner_error", "it did not find the blob"},
    {5, Fault::kUnavailable, "scanner_error", "the blob changed during the scan"},
    {7, Fault::kTimeout, "scanner_timeout", "the scan took longer than it allows"},
    {8, Fault::kDenied, "scanner_misconfigured",
     "the blob is in the archive tier; keep the container out of it"},
    {9, Fault::kDenied, "scanner_misconfigured",
     "the blob is encrypted with a key that it does not have"},
    {13, Fault::kUnavailable, "scanner_unavailable", "the account is over its rate of scans"},
    {20, Fault::kDenied, "scanner_misconfigured",
     "an immutability policy keeps it from reading; use a container without one"},
    {21, Fault::kUnavailable, "scanner_unavailable", "the storage account is busy"},
});

Result<std::optional<ScanReport>> result_of_error(std::uint64_t number) {
  if (number == kDelayed) {
    return std::nullopt;
  }
  if (const auto* obstacle = std::ranges::find(kObstacles, number, &Obstacle::number);
      obstacle != kObstacles.end()) {
    return ScanReport{.reason = obstacle->reason};
  }
  const std::string said = fmt::format("Defender for Storage reports SAM2592{:02}", number);
  const auto* failure = std::ranges::find(kFailures, number, &Failure::number);
  return failure == kFailures.end()
             ? fail(Fault::kUnavailable, "scanner_error", said)
             : fail(failure->fault, failure->code, fmt::format("{}: {}", said, failure->meaning));
}

Result<std::optional<ScanReport>> result_of_value(std::string_view value) {
  if (value == kNoThreats) {
    return ScanReport{.verdict = Verdict::kClean};
  }
  if (value == "malicious") {
    return ScanReport{.verdict = Verdict::kMalicious, .threat = kThreat};
  }
  if (const std::size_t start = value.find(kErrorPrefix); start != std::string_view::npos) {
    if (const auto number = parse_unsigned(value.substr(start + kErrorPrefix.size(), 2))) {
      return result_of_error(*number);
    }
  }
  if (value == "not scanned") {
    return ScanReport{.reason = std::string(kUnexplained)};
  }
  if (value == "error") {
    return fail(Fault::kUnavailable, "scanner_error", "Defender for Storage reports an error");
  }
  return unknown_reply("the result tag of Defender for Storage has a value that AID does not know");
}

}  // namespace

Result<std::optional<ScanReport>> result_in(const web::Fields& tags) {
  std::optional<std::string> value;
  for (const auto& [key, text] : tags) {
    // A blob can have the tag in two spellings. It is clean only if both say so.
    if (to_lower(key) == kResultTag && (!value || value == kNoThreats)) {
      value = to_lower(text);
    }
  }
  return value ? result_of_value(*value) : std::nullopt;
}

}  // namespace aid::adapters::defender
