#pragma once

#include <string>

#include "base/crypto.h"
#include "client/api_client.h"

namespace aid::client {

// A regular file that is open, and has been hashed.
struct LocalFile {
  Descriptor descriptor;
  std::uint64_t size = 0;
  Digest sha256;

  // The detail of a fault says why it cannot be read, without its path.
  [[nodiscard]] static Result<LocalFile> open(const std::string& path);

  // The request that uploads it. If it changes meanwhile, the server refuses it.
  [[nodiscard]] Request upload(const std::string& path_and_query,
                               const std::string& idempotency_key) const;
};

// A name or path as the API takes it, and as is safe to print. Bytes that are not UTF-8 count as
// Latin-1, and a backslash or a control character becomes an underscore.
[[nodiscard]] std::string presentable(std::string_view path);

}  // namespace aid::client
