#pragma once

#include <memory>

#include "contracts/scan_engine.h"

// Engines for a real clamd, and a real c-icap in front of it, which start on first use.
namespace aid::test {

[[nodiscard]] std::unique_ptr<ScanEngine> clamd_engine();
[[nodiscard]] std::unique_ptr<ScanEngine> icap_engine();
// For a stand-in for Defender for Storage, in front of a real Azurite.
[[nodiscard]] std::unique_ptr<ScanEngine> defender_engine();

}  // namespace aid::test
