#include "simulation/network.h"

#include <fmt/core.h>

#include "base/text.h"
#include "support/helpers.h"

namespace aid::simulation {
namespace {

constexpr std::size_t kMostParameters = 15;

// A call takes its parameters as a list whose length the compiler knows.
template <std::size_t... kPlaces>
Result<db::Rows> call_with(db::Pool& pool, const std::string& command,
                           const std::vector<db::Param>& params,
                           std::index_sequence<kPlaces...> /*places*/) {
  if constexpr (sizeof...(kPlaces) < kMostParameters) {
    if (params.size() > sizeof...(kPlaces)) {
      return call_with(pool, command, params, std::make_index_sequence<sizeof...(kPlaces) + 1>());
    }
  }
  return pool.call(command, {params.at(kPlaces)...});
}

void note_outcomes(const std::string& command, const db::Rows& rows) {
  Simulator& simulator = Simulator::current();
  const std::string verb = command.substr(0, command.find('_'));
  const bool is_of_jobs =
      (verb == "claim" || verb == "finish" || verb == "renew") && !command.contains("outbox");
  for (const db::Row& row : rows) {
    if (is_of_jobs || command == "commit_uploads" || command == "condemn_blob") {
      simulator.reach(fmt::format("{}: {}", verb, row.text("outcome")));
    }
    if (verb == "finish" && !row.is_null("error")) {
      simulator.reach("error: " + row.text("error"));
    }
    if (command.contains("outbox") && verb != "claim" && !row.boolean("owned")) {
      simulator.reach(command + ": taken over");
    }
    if (command == "rearm_wakeups") {
      simulator.reach("a lost wake-up is sent again");
    }
  }
}

std::string_view element(const db::Param& array, std::size_t place) {
  const std::string_view text = array.c_str();
  return split(text.substr(1, text.size() - 2), ',').at(place);
}

}  // namespace

void Network::watch_leases(const std::string& command, const std::vector<db::Param>& params,
                           const db::Rows& rows) {
  const bool claims = command == "claim_jobs";
  if (!claims && command != "finish_jobs") {
    return;
  }
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const std::string outcome = rows[place].text("outcome");
    std::string& holder = holders_[std::string(element(params.at(1), place))];
    if (outcome == "granted") {
      holder = element(params.at(5), place);
    } else if (!claims && (outcome == "succeeded" || outcome == "retry" || outcome == "exhausted" ||
                           outcome == "cancelled")) {
      Simulator::require(holder == element(params.at(2), place),
                         "a worker has ended another's attempt");
    }
  }
}

Result<db::Rows> Network::arrive(const std::string& command, const std::vector<db::Param>& params) {
  Simulator& simulator = Simulator::current();
  simulator.pass(Duration(1));
  test::must(
      pool_.query("SELECT set_config('sim.milliseconds', $1, false)", {simulator.time().count()}));
  auto rows = call_with(pool_, command, params, std::index_sequence<>());
  // Nothing else uses the database, so a refusal is a fault of the product.
  Simulator::require(rows.has_value(),
                     rows ? "" : fmt::format("{} failed: {}", command, rows.error().detail));
  simulator.note(fmt::format("  {} gives {} rows", command, rows->size()));
  note_outcomes(command, *rows);
  watch_leases(command, params, *rows);
  return rows;
}

Result<db::Rows> Network::call(std::string_view command, db::Params params) {
  Simulator& simulator = Simulator::current();
  const auto arrival = [this, name = std::string(command), kept = std::vector(params)] {
    return arrive(name, kept);
  };
  simulator.maybe_stall();
  if (simulator.strikes("a call is lost")) {
    return fail(simulator.below(2) == 0 ? Fault::kUnavailable : Fault::kOutcomeUnknown,
                "database_unavailable");
  }
  if (simulator.strikes("a call lands late")) {
    simulator.land_late([arrival] { std::ignore = arrival(); });
    return fail(Fault::kOutcomeUnknown, "database_unavailable");
  }
  auto rows = arrival();
  if (simulator.strikes("a reply is lost")) {
    return fail(Fault::kOutcomeUnknown, "database_unavailable");
  }
  return rows;
}

}  // namespace aid::simulation
