#include "clamd_proxy/protocol.h"

#include <fmt/format.h>

#include <array>
#include <climits>

#include "base/text.h"
#include "scan_server/scanner.h"

namespace aid::clamd_proxy {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kLongestCommand = PATH_MAX + 32;
constexpr std::string_view kLineEnds = "\0\r\n"sv;

struct Word {
  std::string_view text;
  Verb verb;
  // Whether clamd also takes it without a z or an n in front.
  bool may_be_bare = true;
};

constexpr auto kWords = std::to_array<Word>({
    {"SCAN", Verb::kScanUntilFound},
    {"PING", Verb::kPing},
    {"CONTSCAN", Verb::kScanAll},
    {"VERSIONCOMMANDS", Verb::kVersionCommands},
    {"VERSION", Verb::kVersion},
    {"END", Verb::kEnd, false},
    {"MULTISCAN", Verb::kScanAll},
    {"FILDES", Verb::kFildes},
    {"IDSESSION", Verb::kIdSession, false},
    {"INSTREAM", Verb::kInstream, false},
    {"ALLMATCHSCAN", Verb::kScanAll},
    {"RELOAD", Verb::kUnavailable},
    {"SHUTDOWN", Verb::kUnavailable},
    {"QUIT", Verb::kUnavailable},
    {"STATS", Verb::kUnavailable},
    {"DETSTATS", Verb::kUnavailable},
    {"DETSTATSCLEAR", Verb::kUnavailable},
});

Command command_in(std::string_view line, char terminator, bool is_bare) {
  const auto [name, path] = cut(line, ' ');
  const auto* word = std::ranges::find(kWords, name, &Word::text);
  if (word == kWords.end() || (is_bare && !word->may_be_bare) ||
      path.empty() == (word->verb == Verb::kScanUntilFound || word->verb == Verb::kScanAll)) {
    return {.terminator = terminator};
  }
  return {.verb = word->verb, .path = std::string(path), .terminator = terminator};
}

std::string camel_case(std::string_view snake_case) {
  std::string name;
  for (const std::string_view word : split(snake_case, '_')) {
    name.append(to_upper(word.substr(0, 1))).append(word.substr(1));
  }
  return name;
}

Remark found(std::string_view family, std::string_view reason) {
  return {.kind = Remark::Kind::kFound,
          .text = fmt::format("AID.{}.{}", family, camel_case(reason))};
}

// How many bytes at the start of `text` some client would take for the end of a line, or a terminal
// for an order. Python also ends lines at U+0085, U+2028 and U+2029.
std::size_t control_at(std::string_view text) {
  for (const std::string_view wide : {"\xc2\x85"sv, "\xe2\x80\xa8"sv, "\xe2\x80\xa9"sv}) {
    if (text.starts_with(wide)) {
      return wide.size();
    }
  }
  return static_cast<unsigned char>(text.front()) < ' ' || text.front() == '\x7f' ? 1 : 0;
}

// A plain stand-in could spell the name of another file, which `clamdscan --remove` would delete.
std::string escaped(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const std::size_t size = control_at(text);
    for (const char byte : text.substr(0, size)) {
      line += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
    line += text.substr(0, size == 0 ? 1 : 0);
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return line;
}

}  // namespace

std::optional<Command> take_command(std::string_view& input) {
  if (input.empty()) {
    return std::nullopt;
  }
  const bool is_bare = input.front() != 'z' && input.front() != 'n';
  const char terminator = input.front() == 'z' ? '\0' : '\n';
  // A bare command need not end in anything, so it is all that has arrived.
  const std::size_t end = is_bare ? input.size() : input.find(terminator);
  if (std::min(end, input.size()) > kLongestCommand) {
    input = {};
    return Command{.verb = Verb::kTooLong, .terminator = terminator};
  }
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  std::string_view line = input.substr(0, end).substr(is_bare ? 0 : 1);
  input.remove_prefix(is_bare ? end : end + 1);
  // A path may end in such a byte, and must not be taken for another. So only a bare one is
  // trimmed.
  if (is_bare || !line.contains(' ')) {
    line = line.substr(0, line.find_last_not_of(kLineEnds) + 1);
  }
  return command_in(line, terminator, is_bare);
}

bool is_harmless_surplus(std::string_view surplus) {
  // pyclamd ends some streams twice.
  surplus.remove_prefix(std::min(surplus.size(), surplus.find_first_not_of(kLineEnds)));
  const auto next = take_command(surplus);
  return surplus.empty() && (!next || next->verb == Verb::kEnd || next->verb == Verb::kUnavailable);
}

std::string reply_to_version_commands(std::string_view version) {
  std::string reply = fmt::format("{}| COMMANDS:", version);
  for (const Word& word : kWords) {
    reply += word.verb == Verb::kUnavailable ? "" : fmt::format(" {}", word.text);
  }
  return reply;
}

Remark Remark::on(const Result<scan::Examined>& examined, formats::Findings refused) {
  if (!examined) {
    return on(examined.error());
  }
  const scan::Decision& decision = examined->decision;
  if (decision.verdict == Verdict::kClean) {
    return ok();
  }
  if (decision.verdict == Verdict::kMalicious) {
    const std::string threat = decision.threat.value_or("");
    return {.kind = Kind::kFound, .text = threat.empty() ? "AID.Malicious" : threat};
  }
  for (const auto [kind, part] : examined->findings) {
    if (decision.reason == "content_not_allowed" && refused.has(kind)) {
      return found("Refused", formats::kFindingNames.at(std::to_underlying(kind)));
    }
  }
  return found("Unscannable", decision.reason.value_or("unsupported"));
}

Remark Remark::on(const Error& fault) {
  if (fault.code == scan_server::kTooLarge) {
    return found("Unscannable", "too_large");
  }
  if (scan_server::is_caused_by_the_file(fault)) {
    return found("Unscannable", scan::status_of(std::unexpected(fault)));
  }
  return error(fault.detail);
}

std::string Remark::about(std::string_view subject) const {
  constexpr std::array kLastWords{"OK", " FOUND", " ERROR"};
  return escaped(fmt::format("{}: {}{}", subject, text, kLastWords.at(std::to_underlying(kind))));
}

}  // namespace aid::clamd_proxy
