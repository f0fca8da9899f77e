#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/operator.h"
#include "documents/rescan.h"

namespace aid::cli {
namespace {

constexpr auto kReasonsOfUnscannable = std::to_array<std::string_view>(
    {"empty", "encrypted", "too_large", "too_deep", "too_many_members", "damaged", "unsupported",
     "type_not_allowed", "refused_by_scanner"});
// The error categories with which a scan ends as failed or timed_out.
constexpr auto kReasonsOfFailure = std::to_array<std::string_view>({"worker_lost",
                                                                    "attempt_timeout",
                                                                    "attempts_exhausted",
                                                                    "scanner_timeout",
                                                                    "scanner_unavailable",
                                                                    "scanner_misconfigured",
                                                                    "scanner_hung_up",
                                                                    "scanner_error",
                                                                    "scanner_reply_unknown",
                                                                    "signatures_too_old",
                                                                    "inspection_crashed",
                                                                    "inspection_timeout",
                                                                    "inspection_unavailable",
                                                                    "scratch_full",
                                                                    "scratch_unavailable",
                                                                    "blob_missing",
                                                                    "blob_store_unavailable",
                                                                    "blob_altered",
                                                                    "blob_changed",
                                                                    "digest_mismatch",
                                                                    "scan_incomplete",
                                                                    "result_refused"});

bool is_known_reason(std::string_view reason) {
  return std::ranges::count(kReasonsOfUnscannable, reason) > 0 ||
         std::ranges::count(kReasonsOfFailure, reason) > 0;
}

std::string explain(std::string_view obstacle) {
  if (obstacle == "released") {
    return "that version is clean and can be downloaded: `aid recheck` scans those again";
  }
  return obstacle == "superseded"
             ? "that version was rescanned before: take the one that its superseded_by names"
             : "that version has no verdict yet";
}

// Prints each version as it comes, so that a run of any size takes no memory.
class Listing {
 public:
  explicit Listing(const Arguments& arguments) : arguments_(arguments) {}

  void add(const documents::Rescan& rescan) {
    constexpr std::string_view kRow = "{:36}  {:36}  {:11}  {}\n";
    if (arguments_.json) {
      fmt::print(
          "{}{}", count_ == 0 ? R"({"items":[)" : ",",
          json::serialize(json::Object{{"version_id", rescan.version.text()},
                                       {"workspace_id", rescan.workspace.text()},
                                       {"status", rescan.status},
                                       {"reason", json::string_or_null(rescan.reason)},
                                       {"threat", json::string_or_null(rescan.threat)},
                                       {"superseded_by", json::string_or_null(rescan.successor)}}));
    } else {
      if (count_ == 0) {
        fmt::print(kRow, "VERSION", arguments_.dry_run ? "WORKSPACE" : "NEW VERSION", "WAS", "FOR");
      }
      fmt::print(kRow, rescan.version.text(), rescan.successor.value_or(rescan.workspace.text()),
                 rescan.status, rescan.threat.value_or(rescan.reason.value_or("")));
    }
    ++count_;
  }

  void end() const {
    if (arguments_.json) {
      fmt::print("{}],\"count\":{},\"dry_run\":{}}}\n", count_ == 0 ? R"({"items":[)" : "", count_,
                 arguments_.dry_run);
    } else {
      fmt::print("{} {} {} for a new scan.\n", count_, count_ == 1 ? "version" : "versions",
                 arguments_.dry_run ? "would be queued" : "queued");
    }
  }

  [[nodiscard]] bool empty() const { return count_ == 0; }

 private:
  const Arguments& arguments_;
  std::size_t count_ = 0;
};

}  // namespace

Result<> run_rescan(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.statuses.empty() &&
      (arguments.version + arguments.reason + arguments.threat + arguments.since + arguments.until)
          .empty()) {
    return fail(
        Fault::kInvalid, "nothing_selected",
        "give a VERSION_ID, or at least one of --status, --reason, --threat, --since and --until");
  }
  AID_LET(database, connect_as_operator(invocation));
  AID_LET(selection, selection_of(*database, arguments));
  const documents::RescanFilter filter{.selection = selection,
                                       .statuses = arguments.statuses,
                                       .reason = unless_empty(arguments.reason),
                                       .threat = unless_empty(arguments.threat)};
  Listing listing(arguments);
  std::optional<std::string> obstacle;
  AID_TRY(documents::rescan(*database, filter, arguments.dry_run, [&](const auto& rescan) {
    obstacle = rescan.obstacle;
    if (!obstacle) {
      listing.add(rescan);
    }
  }));
  if (obstacle) {
    return fail(Fault::kConflict, "not_rescannable", explain(*obstacle));
  }
  // Only now, since a version may hold a reason that another release has written.
  if (filter.reason && listing.empty() && !is_known_reason(*filter.reason)) {
    return fail(Fault::kInvalid, "unknown_reason",
                fmt::format("--reason {} is unknown. Unscannable files have one of: {}. Failed "
                            "scans have one of: {}",
                            *filter.reason, fmt::join(kReasonsOfUnscannable, ", "),
                            fmt::join(kReasonsOfFailure, ", ")));
  }
  if (selection.version && listing.empty()) {
    return fail(Fault::kNotFound, "no_such_version", "no version has that id and matches");
  }
  listing.end();
  return {};
}

}  // namespace aid::cli
