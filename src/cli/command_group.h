#pragma once

#include <CLI/App.hpp>
#include <functional>
#include <memory>
#include <string>

#include "cli/invocation.h"
#include "settings/setting_list.h"

namespace aid::cli {

using RunCommand = std::function<Result<>(const Invocation&)>;

// What parsing the command line has found.
struct Choice {
  // With its group's, as in "job list".
  std::string name;
  RunCommand run;
  // By environment name.
  Variables settings;
  std::string data_dir;
  bool json = false;
};

struct CommandSpec {
  std::string name;
  std::string help;
  // Which settings it offers as flags.
  Audience audience = kForOperator;
  // Whether it takes --data-dir and --json, as a command that acts on a deployment does.
  bool has_shared_flags = true;
  // What the flags of its settings leave out, because the command's name says it.
  std::string implied_prefix;
};

// The program, or a word like "job" that has commands under it. It is a handle, and cheap to copy.
class CommandGroup {
 public:
  CommandGroup(CLI::App& parser, Choice& choice) : parser_(&parser), choice_(&choice) {}

  [[nodiscard]] CommandGroup add_group(const std::string& name, const std::string& help);

  // Adds a command that has no flags of its own.
  CLI::App& add(const CommandSpec& spec, RunCommand run);

  // Adds a command whose `Options::declare(CLI::App&)` binds its flags to its members.
  template <typename Options>
  CLI::App& add(const CommandSpec& spec, Result<> (*run)(const Invocation&, const Options&)) {
    const auto options = std::make_shared<Options>();
    CLI::App& command = add(
        spec, [run, options](const Invocation& invocation) { return run(invocation, *options); });
    options->declare(command);
    return command;
  }

 private:
  CLI::App* parser_;
  Choice* choice_;
};

}  // namespace aid::cli
