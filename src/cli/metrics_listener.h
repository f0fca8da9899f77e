#pragma once

#include <memory>

#include "base/interface.h"
#include "cli/settings.h"

namespace aid::cli {

// Serves /metrics at AID_METRICS_LISTEN for as long as the result lives. Null if that is not set.
[[nodiscard]] Result<std::unique_ptr<Interface>> serve_metrics(const Settings& settings);

}  // namespace aid::cli
