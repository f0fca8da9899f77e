#pragma once

#include <functional>
#include <memory>

#include "base/interface.h"
#include "settings/settings.h"

namespace aid::service {

// Takes MinIO's webhook at AID_BUCKET_EVENTS_LISTEN, for as long as the result lives. Null if that
// is not set. If `take` fails, the store is told to send the message again.
[[nodiscard]] Result<std::unique_ptr<Interface>> serve_events(
    const Settings& settings, std::function<Result<>(std::string_view)> take);

}  // namespace aid::service
