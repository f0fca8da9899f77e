#pragma once

#include <memory>

#include "contracts/courier.h"

namespace aid::web {

// An empty `ca_file` stands for the system's authorities.
[[nodiscard]] std::unique_ptr<Courier> make_courier(std::string ca_file);

}  // namespace aid::web
