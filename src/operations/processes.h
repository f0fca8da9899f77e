#pragma once

#include <vector>

#include "reconcile/health.h"

namespace aid::operations {

// The processes that a deployment should run.
[[nodiscard]] std::vector<reconcile::Process> expected_processes();

}  // namespace aid::operations
