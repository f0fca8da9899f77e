#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/ids.h"
#include "client/api_client.h"
#include "client/local_file.h"

namespace aid::client {

struct Upload {
  std::string name;
  // Empty for a new one.
  std::optional<DocumentId> document;
  std::string reference;
  // Empty for none.
  std::string password;
  bool is_low_priority = false;
  // Whether the answer may wait a while for the verdict, which saves a request.
  bool waits = false;
  // Uploads with the same key give one version. Without one, each that finishes gives its own.
  std::string key;
  // Gets the bytes so far.
  std::function<void(std::uint64_t)> progress;
};

// The reply has the version, which may have no verdict yet, or the server's refusal of this file.
// A large file goes on from where an earlier try stopped, even one by another process.
[[nodiscard]] Result<Reply> upload_file(ApiClient& api, const LocalFile& file,
                                        const Upload& upload);

}  // namespace aid::client
