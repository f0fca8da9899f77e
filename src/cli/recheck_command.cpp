#include <fmt/core.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/lifecycle.h"
#include "cli/operator.h"
#include "documents/recheck.h"

namespace aid::cli {
namespace {

using namespace std::chrono_literals;

// Carries on whichever sweep new signatures have started.
Result<> watch(const Invocation& invocation) {
  const StopSignals stop;
  AID_LET(url, database_url(invocation, "maintenance"));
  AID_LET(database, connect(url, db::Principal::kMaintenance, 1));
  log::info("started");
  announce_ready();

  documents::Sweep sweep;
  for (Duration rest{}; !stop.wait(rest);) {
    const auto step =
        documents::advance(*database, sweep, invocation.settings.number("AID_RECHECK_RATE"));
    rest = step.value_or(std::nullopt).value_or(2s);
    if (!step) {
      log::warning("sweep_step_failed", {step.error()});
    } else if (!*step && sweep.queued > 0) {
      log::info("sweep_finished", {{"queued", std::exchange(sweep.queued, 0)}});
    }
  }
  log::info("stopped");
  return {};
}

}  // namespace

Result<> run_recheck(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.watch) {
    return watch(invocation);
  }
  const StopSignals stop;
  AID_LET(database, connect_as_operator(invocation));
  AID_LET(selection, selection_of(*database, arguments));
  // As typed, since "--since 7d" means another time on each run.
  const std::string request = fmt::format(
      "version={} workspace={} since={} until={}", arguments.version,
      selection.workspace ? selection.workspace->text() : "", arguments.since, arguments.until);
  AID_LET(sweep, documents::begin_sweep(*database, request, selection));
  const std::int64_t earlier = sweep.queued;
  if (earlier > 0 && !arguments.json) {
    fmt::print("Going on with an earlier run, which had queued {}.\n", earlier);
  }

  const bool shows_progress = isatty(STDERR_FILENO) != 0 && !arguments.json;
  while (true) {
    AID_LET(rest,
            documents::advance(*database, sweep, invocation.settings.number("AID_RECHECK_RATE")));
    if (!rest) {
      break;
    }
    if (shows_progress) {
      fmt::print(stderr, "{} queued\r", sweep.queued);
    }
    if (stop.wait(*rest)) {
      return fail(
          Fault::kUnavailable, "interrupted",
          fmt::format("stopped after {}: the same command goes on from there", sweep.queued));
    }
  }
  if (selection.version && sweep.queued == 0) {
    return fail(Fault::kNotFound, "no_such_version",
                "no released version has that id: `aid rescan` takes those that are closed");
  }
  if (arguments.json) {
    print_json({{"count", sweep.queued}, {"resumed_after", earlier}});
  } else {
    fmt::print(
        "{} {} queued for a recheck. Those with a threat are withdrawn as it finds them:\n"
        "`aid rescan --status withdrawn --dry-run` lists them.\n",
        sweep.queued, sweep.queued == 1 ? "version" : "versions");
  }
  return {};
}

}  // namespace aid::cli
