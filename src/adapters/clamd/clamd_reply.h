#pragma once

#include <string>
#include <string_view>

#include "adapters/scanner/remote_engine.h"

namespace aid::adapters::clamd {

inline constexpr std::string_view kOk = "stream: OK";
inline constexpr std::string_view kStreamTooLong = "INSTREAM size limit exceeded. ERROR";

// The reply to the nth command of a session, without its number.
[[nodiscard]] Result<std::string> read_reply(Line& line, std::uint64_t command, Deadline deadline);

// Empty unless the reply is "stream: NAME FOUND".
[[nodiscard]] std::string_view threat_in(std::string_view reply);

// "ClamAV 1.4.6/27500/Fri Dec 25 08:00:00 2026| COMMANDS: SCAN ...". Without official signatures
// it has no number and no date.
[[nodiscard]] Signatures signatures_in(std::string_view reply);

// Only kOk is clean.
[[nodiscard]] Result<ScanReport> verdict_of(std::string_view reply);
[[nodiscard]] std::unexpected<Error> verdict_missing(std::string_view reply);

}  // namespace aid::adapters::clamd
