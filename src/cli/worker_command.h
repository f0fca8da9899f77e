#pragma once

#include <string>

#include "contracts/scan_engine.h"
#include "settings/settings.h"

namespace aid::cli {

// `aid worker` for a kind that scans, with the caller's engine.
[[nodiscard]] Result<> run_scan_worker(const Settings& settings, const std::string& kind,
                                       ScanEngine& engine);

}  // namespace aid::cli
