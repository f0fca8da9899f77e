#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "base/file.h"
#include "base/text.h"

namespace aid::cli {

// A password on the command line would show to every user of the machine.
struct PasswordFile {
  std::string path;

  void declare(CLI::App& command) {
    command.add_option("--password-file", path, "Its first line opens protected files")
        ->check(CLI::ExistingPath);
  }

  // Empty if none was named.
  [[nodiscard]] Result<std::string> read() const {
    AID_LET(stored, path.empty() ? "" : read_small_file(path));
    const std::string_view lines = without_byte_order_mark(stored);
    return std::string(lines.substr(0, lines.find_first_of("\r\n")));
  }
};

}  // namespace aid::cli
