#pragma once

#include "base/json.h"
#include "contracts/blob_store.h"
#include "db/database.h"
#include "jobs/consumer.h"

namespace aid::erasure {

// Deletes the blob of a deleted version, with the store's copies of it. finish_erasures then
// removes what was written about it, and records a copy that the store keeps. It does the same for
// the pieces of a closed upload. A step of a bulk deletion has no blob, and is made by that hook.
class ErasureConsumer final : public jobs::Consumer {
 public:
  ErasureConsumer(db::Database& database, BlobStore& blobs) : database_(database), blobs_(blobs) {}

  [[nodiscard]] std::string_view kind() const override { return "erasure"; }
  [[nodiscard]] Result<> check() override { return blobs_.check(); }
  [[nodiscard]] Result<std::string> run(const jobs::Grant& grant) override;

 private:
  // See the command kept_copy_of.
  [[nodiscard]] Result<json::Object> erase(const BlobKey& key);

  db::Database& database_;
  BlobStore& blobs_;
};

}  // namespace aid::erasure
