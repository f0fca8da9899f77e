#include "adapters/clamd/clamd_reply.h"

#include <fmt/core.h>

#include <ctime>

#include "base/log.h"
#include "base/text.h"

namespace aid::adapters::clamd {

using namespace std::chrono_literals;
using namespace std::string_view_literals;

Result<std::string> read_reply(Line& line, std::uint64_t command, Deadline deadline) {
  auto reply = line.read_until("\0"sv, deadline);
  // This one ends with a newline whatever was asked for.
  if (!reply && line.unread().contains("COMMAND READ TIMED OUT")) {
    return fail(Fault::kTimeout, "scanner_timeout", "clamd gave up waiting for the content");
  }
  AID_TRY(reply);
  const std::string number = fmt::format("{}: ", command);
  if (reply->starts_with(number)) {
    return reply->substr(number.size());
  }
  if (!reply->ends_with("ERROR")) {
    return unknown_reply("clamd's reply is not to the command that was sent");
  }
  return reply;
}

std::string_view threat_in(std::string_view reply) {
  constexpr std::string_view kBefore = "stream: ";
  constexpr std::string_view kAfter = " FOUND";
  if (!reply.starts_with(kBefore) || !reply.substr(kBefore.size()).ends_with(kAfter)) {
    return {};
  }
  const auto name = reply.substr(kBefore.size(), reply.size() - kBefore.size() - kAfter.size());
  return name == "(null)" ? "" : name;
}

Signatures signatures_in(std::string_view reply) {
  const auto [number, date] = cut(cut(cut(reply, '|').first, '/').second, '/');
  std::tm built{.tm_isdst = -1};
  if (!parse_unsigned(number) ||
      strptime(std::string(date).c_str(), "%a %b %d %T %Y", &built) == nullptr) {
    return {.version = "custom"};
  }
  // The date is in clamd's time zone, which it does not name. Ours is the best guess.
  const std::chrono::seconds age(std::time(nullptr) - std::mktime(&built));
  return {.version = std::string(number), .age = std::max(age, 0s)};
}

Result<ScanReport> verdict_of(std::string_view reply) {
  if (reply == kOk) {
    return ScanReport{.verdict = Verdict::kClean};
  }
  if (const std::string_view threat = threat_in(reply); !threat.empty()) {
    return report_of_threat(threat);
  }
  if (reply == kStreamTooLong) {
    log::warning("scanner_limit_too_low",
                 {{"detail", "clamd's StreamMaxLength is below AID_MAX_SCAN_SIZE"}});
    return ScanReport{.reason = "too_large"};
  }
  return verdict_missing(reply);
}

std::unexpected<Error> verdict_missing(std::string_view reply) {
  return reply.ends_with("ERROR") ? fail(Fault::kUnavailable, "scanner_error",
                                         "clamd failed: its log has the cause, which is often a "
                                         "full temporary folder (/tmp)")
                                  : unknown_reply("clamd's reply is neither OK nor a named threat");
}

}  // namespace aid::adapters::clamd
