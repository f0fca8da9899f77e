#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/crypto.h"
#include "contracts/blob_store.h"

namespace aid::documents {

// A download holds one block in memory. The stored block digests depend on this size.
inline constexpr std::size_t kBlockSize = std::size_t{128} * 1024;
inline constexpr std::size_t kDigestSize = 32;

struct Digests {
  Digest whole;
  // The SHA-256 of each block, one after another. Empty for a blob of one block.
  std::string blocks;
};

// Hashes bytes as a whole and by block, in one pass.
class BlockHasher {
 public:
  void update(std::string_view bytes);
  // Call once.
  [[nodiscard]] Digests finish();

 private:
  Hasher whole_;
  Hasher block_;
  std::size_t in_block_ = 0;
  std::string blocks_;
};

// These read the blob from its start to its end, and rewind it.
[[nodiscard]] Result<Digest> digest_of(BlobReader& blob);
[[nodiscard]] Result<Digests> digests_of(BlobReader& blob);

}  // namespace aid::documents
