#pragma once

#include "scan/policy.h"
#include "tenants/file_policy.h"

namespace aid::tenants {

// As the scanning library takes it. `stored` must outlive the result.
[[nodiscard]] inline scan::Policy policy_of(const FilePolicy& stored) {
  return {.refused = stored.refused,
          .admits_type = [&](std::string_view type) { return stored.admits_type(type); },
          .admits_script_in = [&](std::string_view type) { return stored.admits_script_in(type); },
          .admits_name = [&](std::string_view name) { return stored.admits_name(name); },
          .checks_members = stored.checks_members};
}

}  // namespace aid::tenants
