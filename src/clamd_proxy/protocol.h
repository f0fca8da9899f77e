#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "scan/examined.h"

// The words of clamd's protocol, as its server side reads and writes them. Pure functions.
namespace aid::clamd_proxy {

enum class Verb : std::uint8_t {
  kUnknown,
  // clamd knows it, and the proxy does not offer it.
  kUnavailable,
  kTooLong,
  kPing,
  kVersion,
  kVersionCommands,
  kIdSession,
  kEnd,
  kInstream,
  kFildes,
  // SCAN, which stops at the first file that is not clean.
  kScanUntilFound,
  // CONTSCAN, MULTISCAN and ALLMATCHSCAN.
  kScanAll,
};

struct Command {
  Verb verb = Verb::kUnknown;
  std::string path;
  // What ends each line of its reply.
  char terminator = '\n';
};

// Removes the first command from `input`. Empty if more of it has yet to arrive.
[[nodiscard]] std::optional<Command> take_command(std::string_view& input);

// Whether what follows the one command of a connection can be ignored. Anything else may be the
// rest of a file or of a path, which the client has cut short by mistake.
[[nodiscard]] bool is_harmless_surplus(std::string_view surplus);

[[nodiscard]] std::string reply_to_version_commands(std::string_view version);

// What a reply says of one file, after its name.
struct Remark {
  enum class Kind : std::uint8_t { kOk, kFound, kError };

  Kind kind = Kind::kError;
  std::string text;

  [[nodiscard]] static Remark ok() { return {.kind = Kind::kOk}; }
  // The text has no colon, since clients take the last one for the end of the file's name.
  [[nodiscard]] static Remark error(std::string text) { return {.text = std::move(text)}; }
  // Whatever a file can bring about is FOUND, because many clients take ERROR for a pass.
  [[nodiscard]] static Remark on(const Result<scan::Examined>& examined, formats::Findings refused);
  [[nodiscard]] static Remark on(const Error& fault);

  // One line, whatever `subject` holds. Without its terminator.
  [[nodiscard]] std::string about(std::string_view subject) const;
};

}  // namespace aid::clamd_proxy
