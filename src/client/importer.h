#pragma once

#include <functional>

#include "client/local_file.h"
#include "client/walk.h"

namespace aid::client {

struct ImportOptions {
  std::string folder;
  // Goes in front of each path, to make its reference.
  std::string prefix;
  bool is_dry_run = false;
  bool waits = true;
  // How many files are under way at once.
  std::size_t parallel = 16;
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

// Uploads each file of `walk`, unless the workspace has these bytes under this path already. `each`
// is told of one file at a time. A fault ends the run, and means that no other file would fare
// better.
//
// The path becomes the document's reference, so the workspace itself remembers what has been
// imported, for as long as it has the document. The idempotency key covers an upload that a killed
// run left under way, which no lookup shows yet.
[[nodiscard]] Result<> import_folder(
    const Server& server, const ImportOptions& options, Walk walk,
    const std::function<void(const std::string& path, const Imported&)>& each);

}  // namespace aid::client
