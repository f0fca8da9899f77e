// The ways in which servers other than c-icap are documented to answer.
#include "adapters/icap/icap_reply.h"

#include <gtest/gtest.h>

#include "parsers/feeding.h"

namespace aid::adapters {
namespace {

// "clean", the threat, the reason, or the code of the fault.
std::string meaning_of(const std::string& bytes) {
  Line line = parsers::saying(bytes);
  const auto reply = read_icap_head(line, Deadline::after(std::chrono::seconds(60)));
  const auto report = reply ? verdict_of(*reply) : std::unexpected(reply.error());
  return report ? report->threat.value_or(report->reason.value_or("clean"))
                : std::string(report.error().code);
}

std::string modified(const std::string& headers, const std::string& status = "200 OK") {
  return "ICAP/1.0 200 OK\r\n" + headers +
         "Encapsulated: res-hdr=0, null-body=19\r\n\r\nHTTP/1.1 " + status + "\r\n\r\n";
}

TEST(IcapReply, NamesTheThreatFromAnyKnownHeader) {
  EXPECT_EQ(meaning_of(modified("X-Infection-Found: Type=0; Resolution=2; Threat=A.B;\r\n")),
            "A.B");
  EXPECT_EQ(meaning_of(modified("x-virus-id:  A B \r\n")), "A B");
  EXPECT_EQ(meaning_of(modified("X-Violations-Found: 1\r\n\tcontent\r\n\tA.B\r\n\t11\r\n\t0\r\n")),
            "A.B");
  EXPECT_EQ(meaning_of(modified("", "403 Forbidden")), "unnamed");
  EXPECT_EQ(meaning_of("ICAP/1.0 204 OK\r\nX-Virus-ID: A.B\r\n\r\n"), "A.B");
}

TEST(IcapReply, PolicyAndLimitsAreNotThreats) {
  EXPECT_EQ(meaning_of(modified("X-Infection-Found: Type=1; Threat=Encrypted;\r\n")),
            "refused_by_scanner");
  EXPECT_EQ(meaning_of(modified("X-Virus-ID: Heuristics.Limits.Exceeded.MaxFiles\r\n")),
            "too_many_members");
}

TEST(IcapReply, OnlyA204IsClean) {
  EXPECT_EQ(meaning_of("ICAP/1.0 204 No Content\r\nISTag: \"1\"\r\n\r\n"), "clean");
  EXPECT_EQ(meaning_of(modified("")), "scanner_reply_unknown");
  EXPECT_EQ(meaning_of("ICAP/1.0 503 Overloaded\r\n\r\n"), "scanner_error");
  EXPECT_EQ(meaning_of("ICAP/1.0 100 Continue\r\n\r\n"), "scanner_error");
  EXPECT_EQ(meaning_of("HTTP/1.1 204 No Content\r\n\r\n"), "scanner_reply_unknown");
  EXPECT_EQ(meaning_of("ICAP/1.0 204 No Content\r\n"), "scanner_hung_up");
}

}  // namespace
}  // namespace aid::adapters
