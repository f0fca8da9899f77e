#pragma once

#include <optional>

#include "settings/settings.h"

// Each call gives settings for an account or a bucket that no other test has used.
namespace aid::test {

[[nodiscard]] Settings azurite_settings();
// Empty where SeaweedFS is not installed.
[[nodiscard]] std::optional<Settings> seaweedfs_settings();

}  // namespace aid::test
