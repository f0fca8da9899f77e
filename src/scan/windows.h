#pragma once

#include <functional>
#include <string>

#include "base/units.h"
#include "scan/extent.h"

// Above some size clamd leaves out a way of searching, says nothing, and cannot be asked what that
// size is. So a large part is also shown in overlapping windows that are within the lowest limits
// that a packaged clamd comes with.
namespace aid::scan {

// PCREMaxFileSize is 25 MiB.
inline constexpr std::uint64_t kLargestForPatterns = 24 * kMiB;
// MaxHTMLNoTags is 2 MiB, MaxScriptNormalize 5 MiB and MaxHTMLNormalize 10 MiB.
inline constexpr std::uint64_t kLargestNormalised = 2 * kMiB;

// Gets each window. False ends the series.
using OnWindow = std::function<Result<bool>(SizedStream&)>;

// Windows of at most `largest` bytes, each with `prefix` in front to give it a type.
[[nodiscard]] Result<> for_each_raw_window(Extent extent, const std::string& prefix,
                                           std::uint64_t largest, const OnWindow& on_window);

// Windows of text, without the bytes that normalising drops: no padding with them parts a match.
[[nodiscard]] Result<> for_each_text_window(Extent extent, bool is_html, const OnWindow& on_window);

}  // namespace aid::scan
