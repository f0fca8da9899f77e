#include <algorithm>

#include "clamd_proxy/protocol.h"
#include "parsers/target.h"

namespace aid::parsers {
namespace {

using namespace std::string_literals;
using clamd_proxy::Remark;
using clamd_proxy::Verb;

bool check_clamd_commands(std::string_view bytes) {
  const std::string line = Remark{.kind = Remark::Kind::kFound, .text = "A.B"}.about(bytes);
  require(line.ends_with(": A.B FOUND") && line.find_first_of("\0\r\n"s) == std::string::npos &&
              !line.contains("\u2028"),
          "a reply is one line, whatever the file's name is");

  std::string_view rest = bytes;
  const auto command = clamd_proxy::take_command(rest);
  if (!command) {
    require(rest == bytes, "half a command stays unread");
    return false;
  }
  require(rest.size() < bytes.size() && bytes.ends_with(rest), "a command is taken from the front");
  const bool names_a_path =
      command->verb == Verb::kScanAll || command->verb == Verb::kScanUntilFound;
  require(names_a_path != command->path.empty(), "only the commands for paths have one");
  require(!names_a_path || !clamd_proxy::is_harmless_surplus(bytes), "no request is ignored");
  if (names_a_path && bytes.front() != 'z' && bytes.front() != 'n') {
    require(rest.empty(), "a bare path is not cut at a line break");
  } else if (names_a_path) {
    require(bytes.ends_with(' ' + command->path + command->terminator + std::string(rest)),
            "a path is taken byte for byte");
  }
  return command->verb != Verb::kUnknown;
}

}  // namespace

Target clamd_commands() {
  return {.name = "clamd_commands",
          .check = check_clamd_commands,
          .examples = {"zIDSESSION\0zINSTREAM\0"s, "nSCAN /srv/a b\nnEND\n", "zCONTSCAN /srv/a\0"s,
                       "PING", "MULTISCAN /srv/uploads\n", "nVERSIONCOMMANDS\r\n"},
          .words = {"\0"s, "\n", "\r", " ", "z", "n", "SCAN", ": OK", "\u2028", "\xe2\x80"}};
}

}  // namespace aid::parsers
