#pragma once

#include <memory>
#include <optional>

#include "adapters/azure/account.h"
#include "contracts/blob_store.h"
#include "contracts/scan_engine.h"

namespace aid::adapters::defender {

// The container that Defender watches. Its faults are the scanner's, not the blob store's.
// Callable from any thread.
class Container : Pinned {
 public:
  // Checks the settings, and makes no call.
  [[nodiscard]] static Result<std::unique_ptr<Container>> open(const web::Lookup& settings,
                                                               bool allows_shared_key);

  Container(std::string name, std::unique_ptr<BlobStore> blobs,
            std::unique_ptr<azure::Account> account)
      : name_(std::move(name)), blobs_(std::move(blobs)), account_(std::move(account)) {}

  [[nodiscard]] Result<> provision();
  // Whether it is there. It says nothing of Defender.
  [[nodiscard]] Result<> check();
  // Deletes a few of the blobs that AID put there at least `age` ago. True if it has left others.
  [[nodiscard]] Result<bool> delete_leftovers(Duration age);

 private:
  friend class Submission;

  std::string name_;
  std::unique_ptr<BlobStore> blobs_;
  // For index tags, of which a blob store knows nothing.
  std::unique_ptr<azure::Account> account_;
};

// One blob under a random name, which is deleted with this object at the latest. One thread at a
// time.
class Submission : Pinned {
 public:
  explicit Submission(Container& container);
  ~Submission();

  // Call once. A fault of `content` is returned as it is.
  [[nodiscard]] Result<> upload(SizedStream& content, Deadline deadline);
  // Asks once. Empty while Defender has no final result. A clean one is for the uploaded bytes.
  [[nodiscard]] Result<std::optional<ScanReport>> result(Deadline deadline);
  // Deletes the blob now. Answers with the copy that the account keeps, if it keeps one.
  [[nodiscard]] Result<std::optional<KeptCopy>> withdraw();

 private:
  Container& container_;
  BlobKey key_;
  std::string generation_;
  bool may_exist_ = false;
};

}  // namespace aid::adapters::defender
