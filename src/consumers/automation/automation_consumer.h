#pragma once

#include "db/database.h"
#include "jobs/consumer.h"

namespace aid::automation {

// Plans the runs of one fact from the fence's payload alone. check_fences takes the fence again,
// and finish_automations applies them.
class AutomationConsumer final : public jobs::Consumer {
 public:
  explicit AutomationConsumer(db::Database& database) : database_(database) {}

  [[nodiscard]] std::string_view kind() const override { return "automation"; }
  [[nodiscard]] Result<std::string> run(const jobs::Grant& grant) override;

 private:
  db::Database& database_;
};

}  // namespace aid::automation
