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
  Fate& fate = Fate::current();
  const std::string verb = command.substr(0, command.find('_'));
  const bool is_of_jobs =
      (verb == "claim" || verb == "finish" || verb == "renew") && !command.contains("outbox");
  for (const db::Row& row : rows) {
    if (is_of_jobs || command == "commit_uploads" || command == "condemn_blob") {
      fate.reach(fmt::format("{}: {}", verb, row.text("outcome")));
    }
    if (verb == "finish" && !row.is_null("error")) {
      fate.reach("error: " + row.text("error"));
    }
    if (command.contains("outbox") && verb != "claim" && !row.boolean("owned")) {
      fate.reach(command + ": taken over");
    }
    if (command == "rearm_wakeups") {
      fate.reach("a lost wake-up is sent again");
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
  const bool claims = command.starts_with("claim_") && command != "claim_outbox";
  if (!claims && !command.starts_with("finish_")) {
    return;
  }
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const std::string outcome = rows[place].text("outcome");
    std::string& holder = holders_[std::string(element(params.at(0), place))];
    if (outcome == "granted") {
      holder = element(params.at(4), place);
    } else if (!claims && (outcome == "succeeded" || outcome == "retry" || outcome == "exhausted" ||
                           outcome == "cancelled")) {
      Fate::require(holder == element(params.at(1), place), "a worker has ended another's attempt");
    }
  }
}

Result<db::Rows> Network::arrive(const std::string& command, const std::vector<db::Param>& params) {
  Fate& fate = Fate::current();
  fate.pass(Duration(1));
  test::must(
      pool_.query("SELECT set_config('sim.milliseconds', $1, false)", {fate.time().count()}));
  auto rows = call_with(pool_, command, params, std::index_sequence<>());
  // Nothing else uses the database, so a refusal is a fault of the product.
  Fate::require(rows.has_value(),
                rows ? "" : fmt::format("{} failed: {}", command, rows.error().detail));
  fate.note(fmt::format("  {} gives {} rows", command, rows->size()));
  note_outcomes(command, *rows);
  watch_leases(command, params, *rows);
  return rows;
}

Result<db::Rows> Network::call(std::string_view command, db::Params params) {
  Fate& fate = Fate::current();
  const auto arrival = [this, name = std::string(command), kept = std::vector(params)] {
    return arrive(name, kept);
  };
  fate.maybe_stall();
  if (fate.strikes("a call is lost")) {
    return fail(fate.below(2) == 0 ? Fault::kUnavailable : Fault::kOutcomeUnknown,
                "database_unavailable");
  }
  if (fate.strikes("a call lands late")) {
    fate.land_late([arrival] { std::ignore = arrival(); });
    return fail(Fault::kOutcomeUnknown, "database_unavailable");
  }
  auto rows = arrival();
  if (fate.strikes("a reply is lost")) {
    return fail(Fault::kOutcomeUnknown, "database_unavailable");
  }
  return rows;
}

}  // namespace aid::simulation
