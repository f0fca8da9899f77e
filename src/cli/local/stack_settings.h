#pragma once

#include "cli/commands.h"

// The settings of an `aid local`: what it takes, and what it hands on.
namespace aid::cli::local {

[[nodiscard]] Result<> try_scanner(const Settings& settings);
// What the processes would refuse is refused here, before anything starts.
[[nodiscard]] Result<Settings> stack_settings(const Invocation& invocation);

[[nodiscard]] Variables environment_for_processes(const Settings& settings);
// For local.json, where an operator's commands find them.
[[nodiscard]] Variables settings_to_publish(const Settings& settings);

}  // namespace aid::cli::local
