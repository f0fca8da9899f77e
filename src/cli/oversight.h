#pragma once

#include "cli/settings.h"
#include "reconcile/explain.h"

// What the console, `aid doctor` and `aid job explain` share.
namespace aid::cli {

[[nodiscard]] std::vector<reconcile::Process> expected_processes();

[[nodiscard]] reconcile::ExplainOptions explain_options(const Settings& settings,
                                                        std::string data_dir);

}  // namespace aid::cli
