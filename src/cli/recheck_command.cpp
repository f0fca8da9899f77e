#include <fmt/core.h>
#include <unistd.h>

#include "cli/lifecycle.h"
#include "cli/operator.h"
#include "documents/recheck.h"

namespace aid::cli {

Result<> run_recheck(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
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
                "only a version that can be downloaded is rechecked. `aid job explain` says where "
                "this one stands, and `aid rescan` takes those that are closed or withdrawn.");
  }
  if (arguments.json) {
    print_json({{"count", sweep.queued}, {"resumed_after", earlier}});
  } else {
    fmt::print(
        "{} {} queued for a recheck.\n"
        "Those that hold a threat or cannot be scanned are withdrawn as it finds them:\n"
        "  aid rescan --status withdrawn --dry-run\n"
        "Those whose recheck fails at every attempt stay released:\n"
        "  aid job list --all --kind recheck --status needs_attention\n",
        sweep.queued, sweep.queued == 1 ? "version" : "versions");
  }
  return {};
}

}  // namespace aid::cli
