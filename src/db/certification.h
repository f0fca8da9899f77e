#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.h"

namespace aid::db {

enum class Principal : std::uint8_t {
  kApi,
  kDispatcher,
  kScanWorker,
  kRecheckWorker,
  kTextWorker,
  kAutomationWorker,
  kWebhookWorker,
  kErasureWorker,
  kReporter,
  kConsole,
  kRepair,
  kOrphanDeleter,
  kMaintenance,
  // The last.
  kOperator,
};

[[nodiscard]] std::string_view role_of(Principal principal);

// What a login may hold beyond its principal's. Whatever this says, the reconciler's login may
// combine reports, repair, orphan deletion and maintenance.
enum class Surplus : std::uint8_t {
  kNone,
  // For a command that a person runs, and that a process could too.
  kOfOperator,
  // For a person's command: that may well be the administrator.
  kAny,
};

// Checks the schema, and that the login of `url` has every permission that the principal needs
// and none besides. It asks for effective permissions, because a role's name proves nothing.
// A refusal (kDenied or kInvalid) names the permissions.
[[nodiscard]] Result<> certify(const std::string& url, Principal principal,
                               Surplus surplus = Surplus::kNone);

struct LoginAudit {
  std::string role;
  bool is_connected = false;
  Result<> certified;
};

// Certifies every login for each role of AID that it was granted. Any login can ask.
[[nodiscard]] Result<std::vector<LoginAudit>> audit_logins(const std::string& url);

}  // namespace aid::db
