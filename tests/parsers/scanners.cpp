#include <algorithm>

#include "adapters/clamd/clamd_reply.h"
#include "adapters/icap/icap_reply.h"
#include "base/text.h"
#include "parsers/feeding.h"
#include "parsers/target.h"

namespace aid::parsers {
namespace {

using namespace std::string_literals;

const Deadline kLater = Deadline::after(std::chrono::days(7));

bool is_clean(const Result<ScanReport>& report) {
  if (report) {
    const std::string threat = report->threat.value_or("");
    require((report->verdict == Verdict::kMalicious) != threat.empty(), "a threat has a name");
    require((report->verdict == Verdict::kUnscannable) == report->reason.has_value(),
            "what is unscannable has a reason");
    require(std::ranges::all_of(threat, [](char c) { return c >= ' ' && c <= '~'; }),
            "a threat's name is printable");
  }
  return report && report->verdict == Verdict::kClean;
}

bool check_clamd(std::string_view bytes) {
  adapters::Line line = saying(bytes);
  const auto reply = adapters::clamd::read_reply(line, 1, kLater);
  const auto report = reply ? adapters::clamd::verdict_of(*reply) : std::unexpected(reply.error());
  require(is_clean(report) == bytes.starts_with("1: stream: OK\0"s), "one reply alone is clean");

  const adapters::Signatures signatures = adapters::clamd::signatures_in(reply.value_or(""));
  require(signatures.age ? *signatures.age >= Duration::zero() &&
                               std::ranges::all_of(signatures.version, is_digit)
                         : signatures.version == "custom",
          "signatures are custom, or have a number and an age");
  return report.has_value();
}

bool check_icap(std::string_view bytes) {
  adapters::Line line = saying(bytes);
  auto reply = adapters::read_icap_head(line, kLater);
  if (!reply) {
    return false;
  }
  std::ignore = adapters::read_icap_body(*reply, line, kLater);
  const auto report = adapters::verdict_of(*reply);
  if (is_clean(report)) {
    const std::string head = to_lower(bytes.substr(0, bytes.find("\r\n\r\n")));
    require(cut(head, '\n').first.contains("204"), "only a 204 is clean");
    for (const char* naming :
         {"\r\nx-virus-id: a", "\r\nx-virus-name: a", "\r\nx-infection-found: t"}) {
      require(!head.contains(naming), "a reply that names a threat is not clean");
    }
  }
  return report.has_value();
}

}  // namespace

Target clamd() {
  return {.name = "clamd",
          .check = check_clamd,
          .examples = {"1: stream: OK\0"s, "1: stream: A.B FOUND\0"s,
                       "1: stream: Heuristics.Encrypted.PDF FOUND\0"s,
                       "1: INSTREAM size limit exceeded. ERROR\0"s, "COMMAND READ TIMED OUT\n",
                       "1: ClamAV 1.4.6/27500/Fri Dec 25 08:00:00 2026\0"s},
          .words = {"\0"s, "\n", "2: ", "stream: ", "OK", " FOUND", " ERROR", "(null)", "/",
                    "Heuristics.Limits.Exceeded."}};
}

Target icap() {
  const std::string blocked =
      "Encapsulated: res-hdr=0, res-body=26\r\n\r\nHTTP/1.1 403 "
      "Forbidden\r\n\r\n2\r\nno\r\n0\r\n\r\n";
  return {
      .name = "icap",
      .check = check_icap,
      .examples = {"ICAP/1.0 204 No Content\r\nISTag: \"1\"\r\n\r\n",
                   "ICAP/1.0 204 OK\r\nX-Virus-ID: A.B\r\n\r\n",
                   "ICAP/1.0 200 OK\r\nX-Infection-Found: Type=0; Threat=A.B;\r\n" + blocked,
                   "ICAP/1.0 200 OK\r\nX-Violations-Found: 1\r\n\ta\r\n\tA.B\r\n\t1\r\n" + blocked},
      .words = {"\r\n", "\n", "\t", ":", ";", "204", "200", "\r\nX-Virus-Name: a", "Type=1",
                "null-body", "req-hdr", "ffffffffffffffff"}};
}

}  // namespace aid::parsers
