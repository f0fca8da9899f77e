#pragma once

#include "settings/settings.h"

namespace aid::service {

// Serves the admin API, in the manner of the processes in processes.h.
[[nodiscard]] Result<> run_admin(const Settings& settings);

}  // namespace aid::service
