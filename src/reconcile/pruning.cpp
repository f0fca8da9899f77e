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
              // A client that comes back by then is told that its upload has expired.
              {.name = "resumable_uploads", .retention = std::chrono::hours(24)},
              // An upload may go on for long after its ticket's time.
              {.name = "passes", .retention = std::chrono::hours(24)},
              {.name = "removed_buckets"},
              {.name = "deleted_workspaces"},
              {.name = "expired_versions"},
              {.name = "kept_copies"},
              {.name = "bulk_deletions", .retention = retention.jobs},
              {.name = "access_log", .retention = retention.access_log},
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
  if (pruned > 0 && table.name.ends_with("_versions")) {
    log::info(std::string(table.name) + "_deleted", {{"count", pruned}});
  }
  last_ = rows.at(0).optional_text("next_last");
  current_ += last_ ? 0 : 1;
  return {};
}

}  // namespace aid::reconcile
