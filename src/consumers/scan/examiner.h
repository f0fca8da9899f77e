#pragma once

#include <optional>
#include <string>

#include "consumers/scan/inspector.h"
#include "consumers/scan/showings.h"
#include "contracts/blob_store.h"
#include "contracts/scan_engine.h"
#include "jobs/consumer.h"
#include "tenants/file_policy.h"

namespace aid::scan {

struct Finding {
  ScanReport report;
  std::optional<std::string> media_type;
  // Of the blob, if the engine read it to its end.
  std::optional<std::string> sha256;
};

// Judges one blob. It is clean only if the engine has found nothing in the blob itself and in
// every part that it unpacks to, and nothing in it stayed packed. Callable from any thread.
class Examiner {
 public:
  Examiner(Inspector& inspector, ScanEngine& engine) : inspector_(inspector), engine_(engine) {}

  [[nodiscard]] Result<Finding> examine(BlobReader& blob, const tenants::FilePolicy& policy,
                                        const jobs::Grant& grant) const;

 private:
  [[nodiscard]] Result<ScanReport> scan_parts(Stretch input, const Inspection& inspection,
                                              ScanReport so_far, const jobs::Grant& grant) const;

  Inspector& inspector_;
  ScanEngine& engine_;
};

}  // namespace aid::scan
