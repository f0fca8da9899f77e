#pragma once

#include <map>

#include "db/database.h"
#include "simulation/simulator.h"

namespace aid::simulation {

// The way to the real database under a real login. A call may be lost, commit and lose its reply,
// or land late.
class Network final : public db::Database {
 public:
  explicit Network(const std::string& url) : pool_(url, 1) {}

  Result<db::Rows> call(std::string_view command, db::Params params) override;
  void notify(std::string_view /*channel*/) override {}

  // Without a fault, for setting a seed up.
  Result<db::Rows> arrive(const std::string& command, const std::vector<db::Param>& params);

 private:
  void watch_leases(const std::string& command, const std::vector<db::Param>& params,
                    const db::Rows& rows);
  db::Pool pool_;
  // The token of each job's latest grant.
  std::map<std::string, std::string> holders_;
};

}  // namespace aid::simulation
