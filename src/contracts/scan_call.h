#pragma once

#include <cstddef>
#include <string_view>

// How the API hands a scan call to the scan server.
//
// It posts to kPath, with the parameters `workspace` and `least_size`, so that the server can
// refuse before any of the body is sent. The body is one line of JSON with `name`, `password` and
// `policy`, and then the file. The answer is the verdict, or a problem to pass on to the caller.
namespace aid::scan_call {

inline constexpr std::string_view kPath = "/scan";
// A policy with every list full takes about a quarter of this.
inline constexpr std::size_t kLongestFirstLine = std::size_t{512} * 1024;

}  // namespace aid::scan_call
