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

// Makes any bytes fit to store and show: valid UTF-8 in NFC, with plain spaces, lines that end in
// LF, ligatures spelled out, and no control character but tab and form feed.
[[nodiscard]] std::string tidy_text(std::string_view bytes);

// Equal for names that differ only in case, composition or surrounding spaces.
[[nodiscard]] std::string name_key(std::string_view name);

// The start of the character that the byte at `offset` belongs to, or else the end of the text.
[[nodiscard]] std::size_t character_start(std::string_view text, std::size_t offset);
[[nodiscard]] std::size_t count_characters(std::string_view text);

}  // namespace aid
