#pragma once

#include <string>
#include <string_view>

#include "base/embedded.h"

namespace aid::db {

// The text of sql/setup/NAME.sql.
[[nodiscard]] std::string setup_sql(std::string_view name);

}  // namespace aid::db
