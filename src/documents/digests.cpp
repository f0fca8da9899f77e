#include "documents/digests.h"

#include <utility>

namespace aid::documents {
namespace {

Result<> feed(BlobReader& blob, auto& hasher) {
  blob.rewind();
  AID_TRY(read_to_end(blob, [&](std::string_view piece) { hasher.update(piece); }));
  blob.rewind();
  return {};
}

}  // namespace

void BlockHasher::update(std::string_view bytes) {
  whole_.update(bytes);
  while (!bytes.empty()) {
    if (in_block_ == kBlockSize) {
      blocks_ += std::exchange(block_, Hasher()).finish().bytes;
      in_block_ = 0;
    }
    const std::string_view piece = bytes.substr(0, kBlockSize - in_block_);
    block_.update(piece);
    in_block_ += piece.size();
    bytes.remove_prefix(piece.size());
  }
}

Digests BlockHasher::finish() {
  if (!blocks_.empty()) {
    blocks_ += block_.finish().bytes;
  }
  return {.whole = whole_.finish(), .blocks = std::move(blocks_)};
}

Result<Digest> digest_of(BlobReader& blob) {
  Hasher hasher;
  AID_TRY(feed(blob, hasher));
  return hasher.finish();
}

Result<Digests> digests_of(BlobReader& blob) {
  BlockHasher hasher;
  AID_TRY(feed(blob, hasher));
  return hasher.finish();
}

}  // namespace aid::documents
