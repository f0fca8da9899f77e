#include "reconcile/pruning.h"

#include "base/log.h"
#include "base/metrics.h"

namespace aid::reconcile {
namespace {

constexpr metrics::Counter kPruned{"aid_pruned_rows_total", "Rows deleted after their retention."};

}  // namespace

Pruning::Pruning(Retention retention, int batch)
    : tables_{{.name = "jobs", .retention = retention.jobs},
              {.name = "facts", .retention = retention.jobs},
              {.name = "idempotency_keys", .retention = retention.idempotency_keys},
              // An upload may go on for long after its ticket's time.
              {.name = "passes", .retention = std::chrono::hours(24)},
              {.name = "removed_buckets"},
              {.name = "deleted_workspaces"},
              {.name = "kept_copies"},
              {.name = "deleted_documents", .retention = retention.jobs}},
      batch_(batch) {
  if (retention.blocked_versions > Duration::zero()) {
    tables_.push_back({.name = "blocked_versions", .retention = retention.blocked_versions});
  }
}

Result<> Pruning::step(db::Database& database) {
  Table& table = tables_.at(current_);
  AID_LET(rows, database.call(std::string("prune_").append(table.name),
                              {last_.value_or(Uuid().text()), table.retention, batch_}));
  const std::int64_t pruned = rows.at(0).integer("pruned");
  table.pruned += pruned;
  kPruned.add(pruned, {{"table", std::string(table.name)}});
  if (pruned > 0 && table.name == "blocked_versions") {
    log::info("blocked_versions_deleted", {{"count", pruned}});
  }
  last_ = rows.at(0).optional_text("next_last");
  current_ += last_ ? 0 : 1;
  return {};
}

}  // namespace aid::reconcile
