#pragma once

#include "adapters/scanner/remote_engine.h"
#include "base/units.h"

namespace aid::adapters {

// clamd silently lowers its own limits to just below 2 GiB.
inline constexpr std::uint64_t kLargestForClamd = 2000 * kMiB;

// The folder is where its signatures can be read, for their list of known false positives.
[[nodiscard]] Result<std::unique_ptr<ScanEngine>> make_clamd_engine(
    ScannerOptions options, std::string signature_folder = {});

}  // namespace aid::adapters
