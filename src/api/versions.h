#pragma once

#include "api/service.h"

namespace aid::api {

// The `wait` parameter; zero if there is none.
[[nodiscard]] Result<Duration> requested_wait(const http::Request& request);

// Answers with the version once it has its verdict, or as it stands after `wait`.
void respond_with_version(const Call& call, documents::Version version, Duration wait, int status,
                          const http::Pairs& headers);

}  // namespace aid::api
