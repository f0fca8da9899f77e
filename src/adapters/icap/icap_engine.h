#pragma once

#include "adapters/scanner/remote_engine.h"

namespace aid::adapters {

// `options.address` is a URL such as icap://HOST:1344/SERVICE. A 204 only says "unchanged", which
// is also what a server says that has stopped scanning. So it is shown the EICAR test file after
// each clean file, unless it has detected that within `proof_lifetime`.
[[nodiscard]] Result<std::unique_ptr<ScanEngine>> make_icap_engine(ScannerOptions options,
                                                                   Duration proof_lifetime);

}  // namespace aid::adapters
