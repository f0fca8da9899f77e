#pragma once

#include "consumers/text/text_consumer.h"
#include "db/certification.h"
#include "scan/inspector.h"
#include "simulation/network.h"
#include "simulation/store.h"
#include "support/cluster.h"

namespace aid::simulation {

// What is costly to set up, and so serves one seed after another: a real database that goes by the
// simulated clock, a connection for each role, and the real confined parsers.
class Stage : Pinned {
 public:
  Stage();

  [[nodiscard]] Network& as(db::Principal principal);
  [[nodiscard]] Network& as_worker(std::string_view job_kind);
  // As the superuser.
  [[nodiscard]] db::Rows inspect(const std::string& statement, db::Params params = {});
  void reset();

  UnreliableStore store;
  std::unique_ptr<scan::Inspector> inspector;
  std::unique_ptr<text::TextConsumer> text_consumer;

 private:
  void run_script(const std::string& script);

  test::TestDatabase database_{test::TestDatabase::Schema::kNone};
  db::Pool administrator_{database_.url("postgres"), 1};
  // By role.
  std::map<std::string_view, Network> networks_;
};

}  // namespace aid::simulation
