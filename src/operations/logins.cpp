#include "operations/logins.h"

#include <array>

namespace aid::operations {
namespace {

constexpr auto kLogins = std::to_array<Login>({
    {"worker", db::Principal::kScanWorker, "worker", "no file is scanned", "scan"},
    {"recheck_worker", db::Principal::kRecheckWorker, "worker --kind recheck", "no recheck runs",
     "recheck"},
    {"text_worker", db::Principal::kTextWorker, "worker --kind text", "no text is extracted",
     "text"},
    {"automation_worker", db::Principal::kAutomationWorker, "worker --kind automation",
     "no rule runs", "automation"},
    {"webhook_worker", db::Principal::kWebhookWorker, "worker --kind webhook", "no webhook is sent",
     "webhook"},
    {"erasure_worker", db::Principal::kErasureWorker, "worker --kind erasure",
     "deleted files are not erased", "erasure"},
    {"maintenance", db::Principal::kMaintenance, "maintain",
     "nothing is pruned or rechecked by itself"},
    {"repair", db::Principal::kRepair, "reconcile --repair --every 60s",
     "a lost wake-up strands its job", "", "reconciler"},
    {"dispatcher", db::Principal::kDispatcher, "dispatcher", "no job starts"},
    {"console", db::Principal::kConsole, "console"},
    {"api", db::Principal::kApi, "api", "nothing can be uploaded or downloaded"},
    {"reporter", db::Principal::kReporter},
    {"orphan_deleter", db::Principal::kOrphanDeleter},
    {"operator", db::Principal::kOperator},
});

}  // namespace

std::span<const Login> all_logins() {
  return kLogins;
}

std::vector<std::string> job_kinds() {
  std::vector<std::string> kinds;
  for (const Login& login : kLogins) {
    if (!login.job_kind.empty()) {
      kinds.emplace_back(login.job_kind);
    }
  }
  return kinds;
}

}  // namespace aid::operations
