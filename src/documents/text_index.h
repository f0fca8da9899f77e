#pragma once

#include <string_view>

#include "base/json.h"

namespace aid::documents {

// The members `passages`, `folded` and `words` for the command store_text. `text` is tidy.
[[nodiscard]] json::Object index_text(std::string_view text, std::string_view name);

}  // namespace aid::documents
