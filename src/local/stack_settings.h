#pragma once

#include "local/stack.h"

// The settings of an `aid local`: what it takes, and what it hands on.
namespace aid::local {

// Fails only for a scanner that is set up wrongly. One that is down is an event.
[[nodiscard]] Result<> try_scanner(const Settings& settings, const StackEvents& events);
// What the processes would refuse is refused here, before anything starts.
[[nodiscard]] Result<Settings> stack_settings(Settings settings, const std::string& scanner,
                                              const StackEvents& events);

[[nodiscard]] Variables environment_for_processes(const Settings& settings);
// For local.json, where an operator's commands find them.
[[nodiscard]] Variables settings_to_publish(const Settings& settings);

}  // namespace aid::local
