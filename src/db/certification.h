#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace aid::db {

// Whom a login speaks for: a worker of one job kind, or one of the duties that every deployment
// has.
class Principal {
 public:
  enum Duty : std::uint8_t {
    kApi,
    kAdmin,
    kDispatcher,
    kReporter,
    kConsole,
    kRepair,
    kOrphanDeleter,
    kMaintenance,
    kOperator,
  };

  // NOLINTNEXTLINE(google-explicit-constructor): Principal::kApi is a principal.
  constexpr Principal(Duty duty) : duty_(duty) {}
  // A worker, with the commands that only its role may call. Both must outlive the principal.
  constexpr Principal(std::string_view worker_role, std::span<const std::string_view> own_commands)
      : worker_role_(worker_role), own_commands_(own_commands) {}

  // Empty for a worker.
  [[nodiscard]] std::optional<Duty> duty() const { return duty_; }
  [[nodiscard]] std::string_view worker_role() const { return worker_role_; }
  [[nodiscard]] std::span<const std::string_view> own_commands() const { return own_commands_; }

  friend bool operator==(const Principal& one, const Principal& other) {
    return one.duty_ == other.duty_ && one.worker_role_ == other.worker_role_;
  }

 private:
  std::optional<Duty> duty_;
  std::string_view worker_role_;
  std::span<const std::string_view> own_commands_;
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

// Certifies every login for each of these principals whose role it was granted. Any login can ask.
[[nodiscard]] Result<std::vector<LoginAudit>> audit_logins(const std::string& url,
                                                           std::span<const Principal> principals);

}  // namespace aid::db
