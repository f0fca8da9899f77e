// The ways in which servers other than c-icap are documented to answer.
#include "adapters/icap/icap_reply.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "parsers/feeding.h"

namespace aid::adapters {
namespace {

// "clean", the threat, the reason, or the code of the fault.
std::string meaning_of(const std::string& bytes) {
  Line line = parsers::saying(bytes);
  const auto deadline = Deadline::after(std::chrono::seconds(60));
  auto reply = read_icap_head(line, deadline);
  if (reply && (!read_icap_body(*reply, line, deadline) || !line.unread().empty())) {
    return "not read to its end";
  }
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
  EXPECT_EQ(meaning_of(modified("", "403 Forbidden\r\nX-Virus-Name: A.B")), "A.B");
  EXPECT_EQ(meaning_of("ICAP/1.0 204 OK\r\nX-Virus-ID: A.B\r\n\r\n"), "A.B");
}

TEST(IcapReply, ReplacedContentHasTheVerdictThatItsBodyGives) {
  const auto replaced = [](const std::string& body, const std::string& status = "201 Created") {
    return meaning_of(fmt::format(
        "ICAP/1.0 {}\r\nEncapsulated: res-hdr=0, res-body=19\r\n\r\nHTTP/1.1 200 OK\r\n\r\n"
        "{:x}\r\n{}\r\n0\r\n\r\n",
        status, body.size(), body));
  };
  EXPECT_EQ(replaced("The file was infected with the virus <b>Trojan.Gen.2</b>."), "Trojan.Gen.2");
  EXPECT_EQ(replaced("<td>Virus name:</td><td>\"EICAR-Test-File\"</td>"), "EICAR-Test-File");
  EXPECT_EQ(replaced("The file breaks the mail policy."), "refused_by_scanner");
  // What was sent, and has come back, names nothing.
  EXPECT_EQ(replaced(std::string("content\0virus: A.B", 18)), "refused_by_scanner");
  EXPECT_EQ(replaced("virus: A.B", "200 OK"), "scanner_reply_unknown");
}

TEST(IcapReply, PolicyAndLimitsAreNotThreats) {
  EXPECT_EQ(meaning_of(modified("", "403 Forbidden")), "refused_by_scanner");
  EXPECT_EQ(meaning_of("ICAP/1.0 403 Forbidden\r\n\r\n"), "refused_by_scanner");
  EXPECT_EQ(meaning_of(modified("X-Virus-ID: Heuristics.Limits.Exceeded.MaxScanTime\r\n")),
            "scanner_timeout");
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
