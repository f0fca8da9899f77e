#pragma once

#include <functional>
#include <string>

#include "client/api_client.h"

namespace aid::client {

struct ExportOptions {
  std::string folder;
  // How many documents are under way at once.
  std::size_t parallel = 8;
  // Gets each number of bytes that have arrived, from any thread.
  std::function<void(std::uint64_t)> on_bytes;
};

struct Exported {
  enum class Outcome : std::uint8_t {
    kWritten,
    // An earlier run wrote it.
    kKept,
    kWithheld,
    // An earlier run wrote it, and the workspace no longer has it.
    kLeftOver,
  };

  Outcome outcome = Outcome::kWritten;
  // As the manifest has it. For a file that is left over, it has only `file`.
  json::Object entry;
};

// Writes every released version of `workspace`, as the API describes that, and the manifest. `each`
// is told of one version at a time. A file that is there already is kept if its digest is right.
[[nodiscard]] Result<> export_workspace(const Server& server, const json::Object& workspace,
                                        const ExportOptions& options,
                                        const std::function<void(const Exported&)>& each);

}  // namespace aid::client
