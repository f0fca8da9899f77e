#pragma once

#include <algorithm>
#include <array>

#include "base/log.h"
#include "contracts/bucket.h"

namespace aid::buckets {

// The tag that carries a verdict, in AID's words or in those of the service that it stands in for.
struct VerdictTag {
  // As --tags names it.
  std::string_view style;
  std::string_view key;
  std::string_view clean;
  std::string_view malicious;
  std::string_view unscannable;
  std::string_view failed;

  // Empty for a status that has no tag.
  [[nodiscard]] constexpr std::string_view value_for(std::string_view status) const {
    if (status == "clean" || status == "malicious") {
      return status == "clean" ? clean : malicious;
    }
    if (status == "unscannable" || status == "failed") {
      return status == "failed" ? failed : unscannable;
    }
    return {};
  }

  [[nodiscard]] std::string_view value_in(const ObjectTags& tags) const {
    const auto found = tags.find(key);
    return found == tags.end() ? std::string_view() : found->second;
  }

  [[nodiscard]] bool fits_beside(const ObjectTags& tags) const {
    return tags.size() < kMostObjectTags || tags.contains(key);
  }
};

inline constexpr auto kVerdictTags = std::to_array<VerdictTag>({
    {"aid", "aid-status", "clean", "malicious", "unscannable", "failed"},
    {"guardduty", "GuardDutyMalwareScanStatus", "NO_THREATS_FOUND", "THREATS_FOUND", "UNSUPPORTED",
     "FAILED"},
    {"defender", "Malware Scanning scan result", "No threats found", "Malicious", "Not scanned",
     "Error"},
});

// The database takes no other style than these.
[[nodiscard]] inline const VerdictTag& verdict_tag(std::string_view style) {
  const auto* found = std::ranges::find(kVerdictTags, style, &VerdictTag::style);
  ensure(found != kVerdictTags.end(), "the style of tags is known");
  return *found;
}

}  // namespace aid::buckets
