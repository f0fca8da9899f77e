#pragma once

#include "clamd_proxy/options.h"
#include "scan_server/scanner.h"

namespace aid::clamd_proxy {

// Serves one connection until it ends. Once `draining` can be read, it waits for no further
// command.
void converse(Descriptor socket, scan_server::Scanner& scanner, const Options& options,
              const Descriptor& draining);

}  // namespace aid::clamd_proxy
