#pragma once

#include "api/service.h"

namespace aid::api {

// What the query asks of documents, as the command passes_filter takes it.
[[nodiscard]] Result<json::Object> requested_filter(const Call& call);

}  // namespace aid::api
