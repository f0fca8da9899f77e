#pragma once

#include "base/json.h"
#include "reconcile/inventory.h"
#include "reconcile/job_checks.h"

namespace aid::reconcile {

// One pass of reconciliation. The findings are those from before any repair or deletion.
struct Report {
  Flow flow;
  Findings of_jobs;
  Inventory inventory;
  bool deletion_is_frozen = false;
  // Empty unless it was asked for.
  std::optional<std::uint64_t> rearmed;
  std::optional<std::uint64_t> deleted;

  [[nodiscard]] Findings findings() const;
  [[nodiscard]] bool has_findings() const;

  [[nodiscard]] json::Object to_json() const;
  [[nodiscard]] std::string to_table() const;
  void set_metrics() const;
};

}  // namespace aid::reconcile
