#pragma once

#include <memory>
#include <string_view>

#include "contracts/scan_engine.h"

namespace aid::adapters {

// An engine that knows only EICAR and empty content. It proves the pipeline and protects against
// nothing, so it is refused unless the operator has opted in and declared an environment without
// real documents. Even then it logs a warning.
[[nodiscard]] Result<std::unique_ptr<ScanEngine>> make_development_engine(
    std::string_view deployment_environment, bool opted_in);

}  // namespace aid::adapters
