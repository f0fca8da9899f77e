#include "adapters/icap/icap_reply.h"

#include <fmt/core.h>

#include <charconv>

#include "adapters/scanner/remote_engine.h"
#include "base/text.h"

namespace aid::adapters {
namespace {

constexpr std::string_view kEndOfLine = "\r\n";
constexpr std::string_view kEndOfHead = "\r\n\r\n";

// Of a line such as "ICAP/1.0 204 No Content", or zero.
std::uint64_t status_in(std::string_view line, std::string_view protocol) {
  const auto words = split(trim(cut(line, '\n').first), ' ');
  return words.size() >= 2 && words[0].starts_with(protocol) ? parse_unsigned(words[1]).value_or(0)
                                                             : 0;
}

// Of "Type=0; Resolution=2; Threat=name;".
std::string_view parameter_in(std::string_view value, std::string_view name) {
  for (const std::string_view parameter : split(value, ';')) {
    if (const auto [key, content] = cut(trim(parameter), '='); to_lower(key) == name) {
      return trim(content);
    }
  }
  return {};
}

// Symantec answers 201 for content that it has replaced.
bool carries_a_message(const IcapReply& reply) {
  return reply.status == 200 || reply.status == 201 || reply.status == 403;
}

bool is_blocked(const IcapReply& reply) {
  return reply.status == 201 || reply.status == 403 ||
         (reply.status == 200 && reply.http_status == 403);
}

void add_headers(std::string_view head, IcapReply& reply) {
  std::string name;
  for (const std::string_view text : split(cut(head, '\n').second, '\n')) {
    const bool is_folded = text.starts_with(' ') || text.starts_with('\t');
    name = is_folded ? name : to_lower(trim(cut(text, ':').first));
    std::string& value = reply.headers[name];
    value.append(value.empty() ? "" : "\n").append(trim(is_folded ? text : cut(text, ':').second));
  }
}

// Of a page that tells a person why the content was blocked. Content that comes back repaired is
// still the tar archive that was sent, and its words are a user's.
std::string_view threat_in_page(std::string_view page) {
  constexpr std::size_t kLongestName = 100;
  const auto is_of_a_name = [](char c) {
    return is_alphanumeric(c) || std::string_view("._-/!@#:").contains(c);
  };
  if (page.contains('\0')) {
    return {};
  }
  const std::string lower = to_lower(page);
  for (const std::string_view label : {"infected with", "virus name:", "threat name:",
                                       "malware name:", "virus found:", "virus:", "threat:"}) {
    std::string_view rest = page.substr(std::min(page.size(), lower.find(label)));
    rest.remove_prefix(std::min(rest.size(), label.size()));
    // Past markup, quotes and the words that some put in front of the name.
    for (int words = 0; !rest.empty() && words < 4;) {
      const std::size_t size = std::ranges::find_if_not(rest, is_of_a_name) - rest.begin();
      std::string_view word = rest.substr(0, size);
      word = word.substr(0, word.find_last_not_of(".:") + 1);
      if (word.size() <= kLongestName && word.find_first_of("._-/") != std::string_view::npos) {
        return word;
      }
      words += size > 0 ? 1 : 0;
      rest = rest.starts_with('<') ? cut(rest, '>').second
                                   : rest.substr(std::max<std::size_t>(size, 1));
    }
  }
  return {};
}

// No header for it is standard. Empty if the reply names no threat.
std::string_view threat_in(const IcapReply& reply) {
  // A count, and then four lines for each: the file, the threat, and two numbers.
  const auto violations = split(reply.header("x-violations-found"), '\n');
  for (const std::string_view name :
       {parameter_in(reply.header("x-infection-found"), "threat"), reply.header("x-virus-id"),
        reply.header("x-virus-name"), violations.size() > 2 ? violations[2] : ""}) {
    if (!name.empty()) {
      return name;
    }
  }
  return is_blocked(reply) ? threat_in_page(reply.body) : "";
}

}  // namespace

std::string_view IcapReply::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

Result<IcapReply> read_icap_head(Line& line, Deadline deadline) {
  AID_LET(head, line.read_until(kEndOfHead, deadline));
  IcapReply reply{.status = status_in(head, "ICAP/1.")};
  if (reply.status == 0) {
    return unknown_reply("what listens at AID_ICAP_URL does not answer in ICAP");
  }
  add_headers(head, reply);
  // Some servers list the sections of the request in a 204, which has none.
  for (const std::string_view section : {"req-hdr", "res-hdr"}) {
    if (carries_a_message(reply) && reply.header("encapsulated").contains(section)) {
      AID_LET(http_head, line.read_until(kEndOfHead, deadline));
      IcapReply inner;
      add_headers(http_head, inner);
      inner.headers.erase("connection");
      reply.headers.merge(inner.headers);
      reply.http_status = status_in(http_head, "HTTP/");
    }
  }
  return reply;
}

Result<> read_icap_body(IcapReply& reply, Line& line, Deadline deadline) {
  constexpr std::size_t kMostKept = std::size_t{64} * 1024;
  const std::string_view sections = reply.header("encapsulated");
  if (!carries_a_message(reply) || !sections.contains("-body") || sections.contains("null-body")) {
    return {};
  }
  for (std::uint64_t size = 1; size > 0;) {
    AID_LET(text, line.read_until(kEndOfLine, deadline));
    if (std::from_chars(text.data(), text.data() + text.size(), size, 16).ec != std::errc()) {
      return unknown_reply("the body of the ICAP reply is not chunked");
    }
    AID_LET(chunk, line.read(size, kMostKept - reply.body.size(), deadline));
    reply.body += chunk;
    AID_TRY(line.read_until(kEndOfLine, deadline));
  }
  return {};
}

Result<ScanReport> verdict_of(const IcapReply& reply) {
  const std::string_view infection = reply.header("x-infection-found");
  // Other types than 0 are matters of policy, such as encryption or a limit.
  if (const auto type = parameter_in(infection, "type"); !type.empty() && type != "0") {
    return ScanReport{.reason = "refused_by_scanner"};
  }
  if (const std::string_view threat = threat_in(reply); !threat.empty()) {
    return report_of_threat(threat);
  }
  if (!infection.empty()) {
    return report_of_threat("unnamed");
  }
  if (is_blocked(reply)) {
    return ScanReport{.reason = "refused_by_scanner"};
  }
  if (reply.status == 204) {
    return ScanReport{.verdict = Verdict::kClean};
  }
  if (reply.status == 200) {
    return unknown_reply("the ICAP server sent content back, and neither passed nor blocked it");
  }
  return fail(Fault::kUnavailable, "scanner_error",
              fmt::format("the ICAP server answered {}", reply.status));
}

}  // namespace aid::adapters
