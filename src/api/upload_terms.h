#pragma once

#include "api/service.h"
#include "api/upload_body.h"

namespace aid::api {

// What a request says of an upload, beside its name and its bytes. `options` stands for the query,
// with `reference` and `priority`. A password is sealed for the version, or for `sealed_for`.
[[nodiscard]] Result<documents::Upload> requested_upload(const Call& call,
                                                         const http::Request& options,
                                                         std::optional<Uuid> sealed_for = {});

// The lowest of the limits on one file: the deployment's, the scan workers' and the caller's own.
[[nodiscard]] SizeLimit size_limit_of(const Service& service, std::uint64_t own = UINT64_MAX);
[[nodiscard]] SizeLimit size_limit_of(const Call& call);

}  // namespace aid::api
