#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/ids.h"
#include "client/api_client.h"

namespace aid::client {

struct Upload {
  std::string path;
  std::string name;
  // Empty for a new one.
  std::optional<DocumentId> document;
  std::string reference;
  // Empty for none.
  std::string password;
  std::function<void(std::uint64_t sent, std::uint64_t size)> progress;
};

// Returns the new version, which may have no verdict yet. kConflict concerns this file alone.
[[nodiscard]] Result<json::Object> upload_file(ApiClient& api, const Upload& upload);

}  // namespace aid::client
