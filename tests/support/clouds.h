#pragma once

#include <optional>

#include "cli/settings.h"

// Each call gives settings for an account or a bucket that no other test has used.
namespace aid::test {

[[nodiscard]] cli::Settings azurite_settings();
// Empty where SeaweedFS is not installed.
[[nodiscard]] std::optional<cli::Settings> seaweedfs_settings();

}  // namespace aid::test
