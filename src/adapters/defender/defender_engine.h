#pragma once

#include <memory>

#include "adapters/web/credential.h"
#include "contracts/scan_engine.h"

// Microsoft Defender for Storage has no call that scans. It scans each blob that arrives in a
// protected account, and writes the result into an index tag.
namespace aid::adapters {

struct DefenderOptions {
  bool allows_shared_key = false;
  std::uint64_t largest_content = 0;
  // How long the result for one blob may take.
  Duration wait{};
  // For a short run. The large probe, which is billed, is sent only once a file needs it.
  bool puts_off_capacity_probe = false;
};

// `settings` give the container, its account and the credential. It makes no call until it is used.
// Its first check waits for the probes, and no later one does.
[[nodiscard]] Result<std::unique_ptr<ScanEngine>> make_defender_engine(
    const web::Lookup& settings, const DefenderOptions& options);

// Creates the container unless it is there.
[[nodiscard]] Result<> provision_defender_container(const web::Lookup& settings,
                                                    bool allows_shared_key);

}  // namespace aid::adapters
