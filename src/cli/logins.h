#pragma once

#include <array>
#include <string_view>

#include "db/certification.h"

namespace aid::cli {

// A database login of a deployment, and the process that runs under it.
struct Login {
  // As local.json names it.
  std::string_view name;
  db::Principal principal;
  // The subcommand. Empty for a login that only people use.
  std::string_view command;
  // What `aid doctor` says when the process is missing. Empty if it is optional.
  std::string_view without_it;
  // Of a worker.
  std::string_view job_kind;
  std::string_view process = name;

  [[nodiscard]] bool is_essential() const {
    return name == "api" || name == "dispatcher" || name == "worker";
  }
};

// `aid local` starts the processes in this order and stops them in reverse: the API goes first.
inline constexpr auto kLogins = std::to_array<Login>({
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

[[nodiscard]] inline std::vector<std::string> job_kinds() {
  std::vector<std::string> kinds;
  for (const Login& login : kLogins) {
    if (!login.job_kind.empty()) {
      kinds.emplace_back(login.job_kind);
    }
  }
  return kinds;
}

}  // namespace aid::cli
