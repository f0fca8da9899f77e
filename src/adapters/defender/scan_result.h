#pragma once

#include <optional>

#include "adapters/web/client.h"
#include "contracts/scan_engine.h"

namespace aid::adapters::defender {

// The reason for a bare "Not scanned", which may be about the content or about the service.
inline constexpr std::string_view kUnexplained = "refused_by_scanner";

// What Defender says in the index tags of a blob. Empty while it has not said its last word. No
// fault repeats a tag, apart from the number of an error.
[[nodiscard]] Result<std::optional<ScanReport>> result_in(const web::Fields& tags);

}  // namespace aid::adapters::defender
