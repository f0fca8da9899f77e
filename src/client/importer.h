#pragma once

#include "client/local_file.h"

namespace aid::client {

struct ImportOptions {
  std::string folder;
  // Goes in front of each path, to make its reference.
  std::string prefix;
  bool is_dry_run = false;
  bool waits = true;
};

struct Imported {
  enum class Outcome : std::uint8_t { kNew, kKnown, kSkipped, kRefused };

  Outcome outcome = Outcome::kSkipped;
  std::uint64_t size = 0;
  // Empty where nothing is stored.
  json::Object version;
  // Why it was skipped or refused.
  std::string why;
};

// Uploads one file of a folder, unless the workspace has these bytes under this path already. A
// fault means that no other file would fare better.
//
// The path becomes the document's reference, so the workspace itself remembers what has been
// imported, for as long as it has the document. The idempotency key covers an upload that a killed
// run left under way, which no lookup shows yet.
[[nodiscard]] Result<Imported> import_file(ApiClient& api, const ImportOptions& options,
                                           const std::string& path);

}  // namespace aid::client
