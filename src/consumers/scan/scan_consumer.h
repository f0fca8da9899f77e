#pragma once

#include "contracts/blob_store.h"
#include "contracts/scan_engine.h"
#include "jobs/consumer.h"

namespace aid::scan {

// Shows a version's bytes to the engine, and reports the verdict with the digest of exactly what
// the engine read. The database compares that with the upload's.
class ScanConsumer final : public jobs::Consumer {
 public:
  ScanConsumer(BlobStore& blobs, ScanEngine& engine) : blobs_(blobs), engine_(engine) {}

  [[nodiscard]] std::string_view kind() const override { return "scan"; }
  [[nodiscard]] Result<std::string> run(const jobs::Grant& grant) override;

 private:
  BlobStore& blobs_;
  ScanEngine& engine_;
};

}  // namespace aid::scan
