#pragma once

#include <functional>
#include <string>

#include "clamd_proxy/folders.h"
#include "formats/finding.h"

namespace aid::clamd_proxy {

struct Options {
  // HOST:PORT, or the path of a socket.
  std::string address;
  std::size_t most_connections = 0;
  // How long a client may stall.
  Duration idle_timeout{};
  formats::Findings refused;
  AllowedFolders folders;
  // The reply to VERSION. Called from any thread.
  std::function<Result<std::string>()> version;
};

}  // namespace aid::clamd_proxy
