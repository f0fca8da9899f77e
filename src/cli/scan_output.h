#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "scan/report.h"

// How `aid scan` tells of one file, whose `path` is as the user gave it.
namespace aid::cli {

[[nodiscard]] json::Object scan_as_json(std::string_view path, const Result<scan::Report>& report,
                                        std::string_view engine);
[[nodiscard]] std::string scan_as_tree(std::string_view path, const Result<scan::Report>& report);

}  // namespace aid::cli
