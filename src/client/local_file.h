#pragma once

#include <string>
#include <vector>

#include "base/crypto.h"
#include "base/file.h"
#include "base/units.h"

namespace aid::client {

// The most that one request uploads, and so the most that a cut connection loses.
inline constexpr std::uint64_t kPieceSize = 8 * kMiB;

// A regular file that is open, and has been hashed.
struct LocalFile {
  Descriptor descriptor;
  std::uint64_t size = 0;
  Digest sha256;
  // Of each kPieceSize bytes, if there are more than that.
  std::vector<Digest> pieces;

  // The detail of a fault says why it cannot be read, without its path.
  [[nodiscard]] static Result<LocalFile> open(const std::string& path);
};

// A name or path as the API takes it, and as is safe to print. Bytes that are not UTF-8 count as
// Latin-1, and a backslash or a control character becomes an underscore.
[[nodiscard]] std::string presentable(std::string_view path);

}  // namespace aid::client
