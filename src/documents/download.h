#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "db/database.h"
#include "documents/scanned_blob.h"

namespace aid::documents {

// The bytes of a released version on their way out. Each block is compared with its digest before
// any of it is handed over. One that differs fails with "blob_altered", and closes the gate.
// A long download asks the gate again as it goes. One thread at a time.
class Download final : public ByteStream {
 public:
  // A blob with another generation than the recorded one is hashed whole first, which opens the
  // gate again if the blob was damaged and has been restored.
  [[nodiscard]] static Result<std::unique_ptr<Download>> open(db::Database& database,
                                                              BlobStore& blobs, VersionId version,
                                                              ScannedBlob scanned);

  Download(db::Database& database, std::unique_ptr<BlobReader> blob, VersionId version,
           ScannedBlob scanned);

  [[nodiscard]] std::uint64_t size() const { return scanned_.size; }
  // Checks the block at `offset` at once, while a fault can still be answered with a status.
  [[nodiscard]] Result<> start_at(std::uint64_t offset);
  [[nodiscard]] Result<std::size_t> read(std::span<char> buffer) override;

 private:
  [[nodiscard]] Result<> check_generation();
  [[nodiscard]] Result<> hash_whole();
  [[nodiscard]] Result<> load_block(std::uint64_t number);
  [[nodiscard]] Result<Digest> expected_digest(std::uint64_t number);
  [[nodiscard]] Result<> ask_gate(std::uint64_t first_block);
  [[nodiscard]] std::unexpected<Error> report_damage();

  // Digests of consecutive blocks, and when the gate gave them.
  struct Page {
    std::uint64_t first_block = 0;
    std::string digests;
    Instant asked_at;
  };

  db::Database& database_;
  std::unique_ptr<BlobReader> blob_;
  VersionId version_;
  ScannedBlob scanned_;
  std::uint64_t offset_ = 0;
  std::string block_;
  // Empty unless block_ has been checked.
  std::optional<std::uint64_t> block_number_;
  Page page_;
  // Of every block, if this download has hashed the whole blob.
  std::string own_digests_;
};

}  // namespace aid::documents
