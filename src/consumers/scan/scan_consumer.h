#pragma once

#include <functional>

#include "base/json.h"
#include "contracts/blob_store.h"
#include "jobs/consumer.h"
#include "scan/examine.h"

namespace aid::scan {

// Examines a file, applies a policy as the database stores it, and returns a scan job's result.
[[nodiscard]] Result<json::Object> scan_for_job(const Subject& subject, const json::Object& policy,
                                                Inspector& inspector, ScanEngine& engine,
                                                const jobs::Grant& grant);

// Examines a version's bytes, and reports the verdict with the digest of exactly what the engine
// read. The database compares that with the upload's. It serves the kinds "scan" and "recheck",
// which differ only in what their hooks make of the report.
class ScanConsumer final : public jobs::Consumer {
 public:
  // Gets the version of the signatures after each check that passes.
  using OnSignatures = std::function<void(const std::string&)>;

  ScanConsumer(std::string kind, BlobStore& blobs, Inspector& inspector, ScanEngine& engine,
               std::string password_key = {}, OnSignatures on_signatures = {});

  [[nodiscard]] std::string_view kind() const override { return kind_; }
  [[nodiscard]] Result<> check() override;
  [[nodiscard]] std::optional<std::uint64_t> largest_file() const override {
    return engine_.largest_content();
  }
  [[nodiscard]] Result<std::string> run(const jobs::Grant& grant) override;
  void note_end(Duration age) override;

 private:
  [[nodiscard]] Result<std::string> password_in(const json::Object& subject) const;

  std::string kind_;
  BlobStore& blobs_;
  Inspector& inspector_;
  ScanEngine& engine_;
  std::string password_key_;
  OnSignatures on_signatures_;
};

}  // namespace aid::scan
