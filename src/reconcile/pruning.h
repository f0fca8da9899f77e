#pragma once

#include <optional>
#include <vector>

#include "db/database.h"

namespace aid::reconcile {

struct Retention {
  // Of finished jobs with their outbox rows, and of facts.
  Duration jobs{};
  Duration idempotency_keys{};
  // Of files that are not clean. Zero keeps them.
  Duration blocked_versions{};
  Duration access_log = std::chrono::days(400);
};

// One round over the tables that grow and what is due for erasure, in short transactions. One
// thread at a time.
class Pruning {
 public:
  struct Table {
    std::string_view name;
    Duration retention{};
    std::int64_t pruned = 0;
  };

  explicit Pruning(Retention retention, int batch = 1000);

  // Deletes one batch. After a fault it can be called again.
  [[nodiscard]] Result<> step(db::Database& database);
  [[nodiscard]] bool is_done() const { return current_ == tables_.size(); }
  [[nodiscard]] const std::vector<Table>& tables() const { return tables_; }

 private:
  std::vector<Table> tables_;
  int batch_;
  std::size_t current_ = 0;
  std::optional<std::string> last_;
};

}  // namespace aid::reconcile
