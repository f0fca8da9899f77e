#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace aid {

// Returns a person's one-line label in NFC. Refuses an empty or over-long one, invalid UTF-8 and
// control characters; the detail completes a sentence that starts with the label's name.
[[nodiscard]] Result<std::string> normalize_label(std::string_view text,
                                                  std::size_t most_characters);

[[nodiscard]] bool is_utf8(std::string_view text);

}  // namespace aid
