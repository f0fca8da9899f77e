#pragma once

#include <cstdint>
#include <string>

#include "base/result.h"

namespace aid::db {

enum class Principal : std::uint8_t {
  kApi,
  kDispatcher,
  kScanWorker,
  kRecheckWorker,
  kReporter,
  kRepair,
  kMaintenance,
  kOperator,
};

// Checks the schema, and that the login of `url` has every permission that the principal needs
// and none besides. It asks for effective permissions, because a role's name proves nothing.
// A refusal (kDenied or kInvalid) names the permissions.
//
// Only an operator may hold more: that is a person, who may well be the administrator.
[[nodiscard]] Result<> certify(const std::string& url, Principal principal);

}  // namespace aid::db
