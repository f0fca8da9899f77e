#pragma once

#include <map>
#include <string>

#include "adapters/scanner/line.h"
#include "contracts/scan_engine.h"

namespace aid::adapters {

struct IcapReply {
  std::uint64_t status = 0;
  // By lower-case name. A folded value keeps its line breaks.
  std::map<std::string, std::string, std::less<>> headers;
  // Of the HTTP response inside it, or zero. Its headers are among the others.
  std::uint64_t http_status = 0;
  // The start of that response's body.
  std::string body;

  // Empty if there is none.
  [[nodiscard]] std::string_view header(std::string_view name) const;
};

// Reads a reply up to its body.
[[nodiscard]] Result<IcapReply> read_icap_head(Line& line, Deadline deadline);
[[nodiscard]] Result<> read_icap_body(IcapReply& reply, Line& line, Deadline deadline);

// Only a 204 that names nothing is clean.
[[nodiscard]] Result<ScanReport> verdict_of(const IcapReply& reply);

}  // namespace aid::adapters
