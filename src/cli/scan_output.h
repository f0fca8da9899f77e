#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "scan/examined.h"

// How `aid scan` tells of one file, whose `path` is as the user gave it.
namespace aid::cli {

using scan::Examined;

// The last part of its path.
[[nodiscard]] std::string own_name(std::string_view path);

[[nodiscard]] json::Object scan_as_json(std::string_view path, const Result<Examined>& examined,
                                        std::string_view engine);
[[nodiscard]] std::string scan_as_tree(std::string_view path, const Result<Examined>& examined);

}  // namespace aid::cli
