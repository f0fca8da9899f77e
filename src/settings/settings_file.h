#pragma once

#include "settings/settings.h"

namespace aid {

// A small UTF-8 file without its byte-order mark. Any other encoding is refused by name.
[[nodiscard]] Result<std::string> read_text_file(const std::string& path);

// The keys of a flat TOML file under their environment names. No error quotes a value.
[[nodiscard]] Result<Variables> read_settings_file(const std::string& path);

}  // namespace aid
