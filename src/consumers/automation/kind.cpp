#include "consumers/automation/automation_consumer.h"
#include "consumers/kinds.h"

namespace aid::consumers {

Kind automation_kind() {
  return {.name = "automation",
          .login = "automation_worker",
          .without_it = "no rule runs",
          .commands = {"fence_subject"},
          .metrics_port = 9476,
          .make_consumer = [](Services& services) -> MadeConsumer {
            return std::make_unique<automation::AutomationConsumer>(services.database());
          }};
}

}  // namespace aid::consumers
