#include "operations/rescans.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "documents/recheck.h"

namespace aid::operations {
namespace {

constexpr auto kReasonsOfUnscannable = std::to_array<std::string_view>(
    {"empty", "encrypted", "too_large", "too_deep", "too_many_members", "damaged", "unsupported",
     "type_not_allowed", "content_not_allowed", "refused_by_scanner"});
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
                                                                    "password_key_mismatch",
                                                                    "result_refused"});

bool is_known_reason(std::string_view reason) {
  return std::ranges::count(kReasonsOfUnscannable, reason) > 0 ||
         std::ranges::count(kReasonsOfFailure, reason) > 0;
}

std::unexpected<Error> refusal_for(std::string_view obstacle) {
  if (obstacle == "released") {
    return fail(Fault::kConflict, "version_released",
                "that version is clean and can be downloaded");
  }
  return fail(Fault::kConflict, "not_rescannable",
              obstacle == "superseded"
                  ? "that version was rescanned before: take the one that its superseded_by names"
                  : "that version has no verdict yet");
}

Result<documents::Selection> resolve(db::Database& database, const VersionQuery& query) {
  const auto time_of = [&](std::string_view text, std::string_view code_if_invalid) {
    auto time = documents::resolve_time(database, text);
    if (!time && time.error().fault == Fault::kInvalid) {
      time.error().code = code_if_invalid;
    }
    return time;
  };
  // It ends now at the latest, so that a run never meets the versions that it has made.
  AID_LET(present, documents::resolve_time(database, "0"));
  AID_LET(until, query.until.empty() ? present : time_of(query.until, "invalid_until"));
  documents::Selection selection{
      .version = query.version, .workspace = query.workspace, .until = std::min(until, present)};
  if (!query.since.empty()) {
    AID_LET(since, time_of(query.since, "invalid_since"));
    selection.since = since;
  }
  return selection;
}

}  // namespace

Result<std::size_t> rescan(db::Database& database, const RescanRequest& request,
                           const std::function<void(const documents::Rescan&)>& each) {
  AID_LET(selection, resolve(database, request.versions));
  const documents::RescanFilter filter{.selection = selection,
                                       .statuses = request.statuses,
                                       .reason = request.reason,
                                       .threat = request.threat,
                                       .admin_key = request.admin_key};
  std::size_t count = 0;
  std::optional<std::string> obstacle;
  AID_TRY(
      documents::rescan(database, filter, request.is_dry_run, [&](const documents::Rescan& one) {
        obstacle = one.obstacle;
        if (!obstacle) {
          ++count;
          each(one);
        }
      }));
  if (obstacle) {
    return refusal_for(*obstacle);
  }
  // Only now, since a version may hold a reason that another release has written.
  if (filter.reason && count == 0 && !is_known_reason(*filter.reason)) {
    return fail(
        Fault::kInvalid, "unknown_reason",
        fmt::format(
            "{} is unknown. Unscannable files have one of: {}. Failed scans have one of: {}",
            *filter.reason, fmt::join(kReasonsOfUnscannable, ", "),
            fmt::join(kReasonsOfFailure, ", ")));
  }
  if (selection.version && count == 0) {
    return fail(Fault::kNotFound, "no_such_version", "no version has that id and matches");
  }
  return count;
}

json::Object describe_rescan(const documents::Rescan& rescan) {
  return {{"version_id", rescan.version.text()},
          {"workspace_id", rescan.workspace.text()},
          {"status", rescan.status},
          {"reason", json::string_or_null(rescan.reason)},
          {"threat", json::string_or_null(rescan.threat)},
          {"superseded_by", json::string_or_null(rescan.successor)}};
}

Result<RecheckProgress> recheck(db::Database& database, const VersionQuery& query,
                                const RecheckPace& pace) {
  AID_LET(selection, resolve(database, query));
  // The times as they were given, since "7d" means another time on each run.
  const std::string request = fmt::format(
      "version={} workspace={} since={} until={}", query.version ? query.version->text() : "",
      query.workspace ? query.workspace->text() : "", query.since, query.until);
  AID_LET(sweep, documents::begin_sweep(database, request, selection));
  RecheckProgress progress{.queued = sweep.queued, .resumed_after = sweep.queued};
  pace.begun(progress);
  while (!progress.is_finished) {
    AID_LET(rest, documents::advance(database, sweep, pace.per_second));
    progress.queued = sweep.queued;
    progress.is_finished = !rest;
    if (rest && !pace.rest(progress, *rest)) {
      return progress;
    }
  }
  if (query.version && progress.queued == 0) {
    return fail(Fault::kNotFound, "no_such_version",
                "only a version that can be downloaded is rechecked");
  }
  return progress;
}

}  // namespace aid::operations
