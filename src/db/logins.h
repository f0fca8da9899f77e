#pragma once

#include <string>

#include "base/result.h"

namespace aid::db {

// The connection string `url` with another login, as a URL. A client certificate is left out too.
[[nodiscard]] Result<std::string> url_with_login(const std::string& url, const std::string& login,
                                                 const std::string& password);

// Empty if `url` is malformed or has none.
[[nodiscard]] std::string password_in(const std::string& url);

}  // namespace aid::db
