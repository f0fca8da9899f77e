#pragma once

#include <functional>

#include "client/upload.h"
#include "client/walk.h"

namespace aid::client {

struct ImportOptions {
  std::string folder;
  // Goes in front of each reference.
  std::string prefix;
  bool is_dry_run = false;
  bool follows_links = false;
  bool waits = true;
  // How many files are under way at once.
  std::size_t parallel = 16;
  // Gets each number of bytes that have been sent, from any thread.
  std::function<void(std::uint64_t)> on_bytes;
};

struct Imported {
  enum class Outcome : std::uint8_t { kNew, kKnown, kSkipped, kRefused };

  Outcome outcome = Outcome::kSkipped;
  std::uint64_t size = 0;
  // Empty where nothing is stored.
  json::Object version;
  // Why it was skipped or refused.
  std::string why;
  // Its idempotency key belongs to an upload that has been deleted.
  bool is_key_spent = false;
};

// Is told of one file at a time.
using OnImported = std::function<void(const std::string& path, const Imported&)>;

// Uploads each file of the folder, unless the workspace has these bytes under this path already. A
// fault ends the run, and means that no other file would fare better.
//
// The path becomes the document's reference, so the workspace itself remembers what has been
// imported, for as long as it has the document. The idempotency key covers an upload that a killed
// run left under way, which no lookup shows yet.
[[nodiscard]] Result<> import_folder(const Server& server, const ImportOptions& options,
                                     const OnImported& each);

// The steps that a plain folder and an export have in common.

// With the prefix, and short enough.
[[nodiscard]] std::string reference_for(const ImportOptions& options, const std::string& own);
// Uploads at low priority.
[[nodiscard]] Result<Imported> import_bytes(ApiClient& api, const ImportOptions& options,
                                            const LocalFile& file, Upload upload);
// Adds the verdict, if the options ask for it.
[[nodiscard]] Result<Imported> with_verdict(ApiClient& api, const ImportOptions& options,
                                            Imported stored);

}  // namespace aid::client
