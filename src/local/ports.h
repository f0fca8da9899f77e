#pragma once

#include "base/address.h"
#include "base/result.h"

namespace aid::local {

// Its port lies below the kernel's range for outgoing connections, one of which could take it
// while its server restarts. No other call gets it, in any process. One thread at a time.
[[nodiscard]] Result<Address> any_free_address(const std::string& host);

}  // namespace aid::local
