#pragma once

#include "contracts/blob_store.h"
#include "db/database.h"
#include "extractor/protocol.h"
#include "jobs/consumer.h"
#include "sandbox/sandbox.h"

namespace aid::text {

// Has a confined child get the text and the preview of a released version.
class TextConsumer final : public jobs::Consumer {
 public:
  TextConsumer(db::Database& database, BlobStore& blobs, capacity::Limits limits);

  // Call it first. See Sandbox::start.
  [[nodiscard]] Result<> start(bool may_run_unconfined);

  [[nodiscard]] std::string_view kind() const override { return "text"; }
  [[nodiscard]] Result<> check() override { return blobs_.check(); }
  [[nodiscard]] Result<std::string> run(const jobs::Grant& grant) override;

 private:
  [[nodiscard]] Result<std::optional<std::string>> extract(const Descriptor& file,
                                                           const extractor::Request& request,
                                                           const capacity::Claimant& claimant);

  db::Database& database_;
  BlobStore& blobs_;
  capacity::Capacity capacity_;
  sandbox::Sandbox sandbox_;
};

}  // namespace aid::text
