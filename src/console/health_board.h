#pragma once

#include <functional>

#include "base/json.h"
#include "reconcile/health.h"
#include "threads/batcher.h"

namespace aid::console {

// The console's headline. It has a thread and should get a connection of its own, so that it
// answers within seconds whatever the reports wait for.
class HealthBoard : Pinned {
 public:
  HealthBoard(db::Database& database, std::vector<reconcile::Process> processes,
              std::string data_dir);

  // Does not block, and `answer` must not. A database that is down is one of the answers.
  void ask(std::function<void(const json::Object&)> answer);
  void stop() { askers_.stop(); }

 private:
  [[nodiscard]] json::Object read() const;

  db::Database& database_;
  std::vector<reconcile::Process> processes_;
  std::string data_dir_;
  Batcher<int, json::Object> askers_;
};

}  // namespace aid::console
