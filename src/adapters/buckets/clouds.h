#pragma once

#include "adapters/web/credential.h"
#include "contracts/bucket.h"

namespace aid::adapters {

// For `allows_shared_key`, see azure.h.
[[nodiscard]] std::unique_ptr<Clouds> make_clouds(web::Lookup settings, bool allows_shared_key);

}  // namespace aid::adapters
