#pragma once

#include "adapters/web/client.h"
#include "adapters/web/credential.h"

namespace aid::adapters::azure {

using TokenSource = std::function<Result<web::Renewing<std::string>::Issued>()>;

// Tokens for Azure Storage by workload identity, a client secret or managed identity, whichever
// the settings name. Null if they name none. Managed identity is never guessed at.
[[nodiscard]] Result<TokenSource> entra_tokens(const web::Lookup& settings, web::Client& client);

}  // namespace aid::adapters::azure
