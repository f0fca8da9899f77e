#pragma once

#include "client/upload.h"

namespace aid::client {

// As `upload_file`, through tus. `creation` is the POST, with what a plain upload would have too.
//
// No state is kept here. The idempotency key follows from the file and its destination, so the
// server finds the unfinished upload again.
[[nodiscard]] Result<Reply> upload_in_pieces(ApiClient& api, const LocalFile& file,
                                             const Upload& upload, Request creation);

}  // namespace aid::client
