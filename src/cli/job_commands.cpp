#include <fmt/core.h>

#include "base/map.h"
#include "base/units.h"
#include "cli/operator.h"
#include "db/listener.h"
#include "documents/outcome.h"

namespace aid::cli {
namespace {

using json::string_at;

Result<> require_kind(db::Database& database, std::string_view kind) {
  AID_LET(rows, database.call("list_kinds", {}));
  std::string known;
  for (const db::Row& row : rows) {
    if (row.text("kind") == kind) {
      return {};
    }
    known += (known.empty() ? "" : ", ") + row.text("kind");
  }
  return fail(Fault::kInvalid, "no_such_kind", "the job kinds are: " + known);
}

void print_jobs(const json::Array& jobs) {
  constexpr std::string_view kRow = "{:36}  {:10}  {:15}  {:>8}  {:>7}  {}\n";
  fmt::print(kRow, "JOB", "KIND", "STATUS", "ATTEMPTS", "AGE", "LAST ERROR");
  for (const json::Value& item : jobs) {
    const json::Object& job = item.as_object();
    const auto number = [&](std::string_view name) {
      return json::integer_at(job, name).value_or(0);
    };
    fmt::print(kRow, string_at(job, "job_id"), string_at(job, "kind"), string_at(job, "status"),
               fmt::format("{}/{}", number("attempts"), number("max_attempts")),
               format_duration(std::chrono::seconds(number("age_seconds"))),
               string_at(job, "last_error"));
  }
}

void print_kept_copies(const json::Array& copies) {
  constexpr std::string_view kRow = "{:36}  {:36}  {:13}  {}\n";
  fmt::print("\nThe store keeps copies of these erased files:\n");
  fmt::print(kRow, "VERSION", "WORKSPACE", "REASON", "UNTIL");
  for (const json::Value& item : copies) {
    const json::Object& copy = item.as_object();
    const std::string_view until = string_at(copy, "until");
    fmt::print(kRow, string_at(copy, "version_id"), string_at(copy, "workspace_id"),
               string_at(copy, "reason"), until.empty() ? "unknown" : until);
  }
}

Result<> set_paused(const Invocation& invocation, bool paused) {
  const std::string& kind = invocation.arguments.only_kind;
  AID_LET(database, connect_as_operator(invocation));
  AID_TRY(require_kind(*database, kind));
  AID_LET(rows, database->call("pause_kind", {kind, paused}));
  database->notify(db::kOutboxChannel);
  if (invocation.arguments.json) {
    print_json({{"kind", kind},
                {"paused", paused},
                {"paused_at", json::string_or_null(rows.at(0).optional_text("paused_at"))}});
  } else if (paused) {
    fmt::print("No {0} job starts until `aid job resume {0}`. Those that run now will finish.\n",
               kind);
  } else {
    fmt::print("The {} jobs go on.\n", kind);
  }
  return {};
}

Result<> close_incidents(const Invocation& invocation, std::string_view command,
                         fmt::format_string<std::size_t&> report, std::string_view complaint) {
  constexpr std::size_t kBatch = 1000;
  const Arguments& arguments = invocation.arguments;
  if (arguments.ids.empty() && !arguments.all) {
    return fail(Fault::kInvalid, "nothing_selected", "give ids, or --all");
  }
  const auto ids = map(arguments.ids, JobId::parse);
  if (std::ranges::count(ids, std::optional<JobId>()) > 0) {
    return fail(Fault::kInvalid, "invalid_id", "an id is a UUID, as `aid job list` shows it");
  }
  AID_LET(database, connect_as_operator(invocation));
  std::size_t closed = 0;
  for (std::size_t last = kBatch; last == kBatch; closed += last) {
    AID_LET(rows, database->call(command,
                                 {arguments.all ? std::nullopt : db::Param::array(ids), kBatch}));
    last = rows.size();
  }
  if (arguments.json) {
    print_json({{"count", closed}});
  } else {
    fmt::print(report, closed);
  }
  if (closed < ids.size()) {
    return fail(Fault::kNotFound, "no_such_incident",
                fmt::format("{} of the ids {}", ids.size() - closed, complaint));
  }
  return {};
}

}  // namespace

Result<> run_job_list(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  AID_LET(database, connect_as_reader(invocation));
  std::optional<std::string> kind;
  if (!arguments.only_kind.empty()) {
    AID_TRY(require_kind(*database, arguments.only_kind));
    kind = arguments.only_kind;
  }
  AID_LET(workspace, selected_workspace(*database, arguments));
  const bool all = arguments.all || std::ranges::any_of(arguments.statuses, [](const auto& status) {
                     return status == "succeeded" || status == "cancelled";
                   });
  AID_LET(jobs, documents::items_of(
                    database->call("list_jobs", {all, db::Param::array(arguments.statuses), kind,
                                                 workspace, arguments.limit + 1})));
  // Their jobs have ended, but the work has not.
  AID_LET(kept, kind == "erasure" ? documents::items_of(database->call(
                                        "list_kept_copies", {workspace, arguments.limit + 1}))
                                  : json::Array());
  const bool has_more = std::max(jobs.size(), kept.size()) > arguments.limit;
  jobs.resize(std::min(jobs.size(), arguments.limit));
  kept.resize(std::min(kept.size(), arguments.limit));

  if (arguments.json) {
    json::Object listed{{"items", jobs}, {"has_more", has_more}};
    if (kind == "erasure") {
      listed["kept_copies"] = kept;
    }
    print_json(listed);
    return {};
  }
  if (jobs.empty()) {
    fmt::print("{}\n",
               all ? "No job matches." : "No open job matches. --all shows those that have ended.");
  } else {
    print_jobs(jobs);
  }
  if (!kept.empty()) {
    print_kept_copies(kept);
  }
  fmt::print("{}", has_more ? "There are more: raise --limit.\n" : "");
  return {};
}

Result<> run_job_acknowledge(const Invocation& invocation) {
  return close_incidents(invocation, "acknowledge_incidents",
                         "Incidents closed: {}. `aid job explain` says how to try one again.\n",
                         "named no open incident: see `aid job list`");
}

Result<> run_job_retry(const Invocation& invocation) {
  return close_incidents(invocation, "retry_jobs", "Jobs queued again: {}.\n",
                         "named no job that used up its attempts and is still to be retried. For a "
                         "scan, use `aid rescan`");
}

Result<> run_job_pause(const Invocation& invocation) {
  return set_paused(invocation, true);
}

Result<> run_job_resume(const Invocation& invocation) {
  return set_paused(invocation, false);
}

}  // namespace aid::cli
