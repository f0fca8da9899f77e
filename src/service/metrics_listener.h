#pragma once

#include <functional>
#include <memory>

#include "base/interface.h"
#include "db/database.h"
#include "settings/settings.h"

namespace aid::service {

// Serves /metrics, /healthz and /readyz at AID_METRICS_LISTEN for as long as the result lives.
// Null if that is not set.
[[nodiscard]] Result<std::unique_ptr<Interface>> serve_metrics(const Settings& settings,
                                                               std::function<Result<>()> is_ready);
// Ready means that the database answers, and that `also_needs` passes.
[[nodiscard]] Result<std::unique_ptr<Interface>> serve_metrics(
    const Settings& settings, db::Pool& database, std::function<Result<>()> also_needs = {});

}  // namespace aid::service
