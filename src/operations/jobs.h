#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "db/database.h"

// A job kind that the database does not have is refused with no_such_kind.
namespace aid::operations {

struct JobFilter {
  bool includes_ended = false;
  // An empty member leaves no job out.
  std::vector<std::string> statuses;
  std::optional<std::string> kind;
  std::optional<WorkspaceId> workspace;
  std::size_t limit = 50;

  // Asking for a status that only ended jobs have includes those too.
  [[nodiscard]] bool reaches_ended() const;
};

struct Job {
  std::string id;
  std::string kind;
  std::string status;
  std::int64_t attempts = 0;
  std::int64_t max_attempts = 0;
  Duration age{};
  std::string last_error;
  // All that the database says of it, in the documented JSON form.
  json::Object record;
};

// A copy of an erased file that the store will not delete yet.
struct KeptCopy {
  std::string version;
  std::string workspace;
  std::string reason;
  std::optional<std::string> until;
  json::Object record;
};

struct JobListing {
  std::vector<Job> jobs;
  // Present only in a listing of the kind that erases: its jobs have ended, but the work has not.
  std::optional<std::vector<KeptCopy>> kept_copies;
  bool has_more = false;
};

// Open jobs come oldest first, and a listing that reaches ended ones newest first.
[[nodiscard]] Result<JobListing> list_jobs(db::Database& database, const JobFilter& filter);

// Returns since when the kind is paused. Jobs that are running finish.
[[nodiscard]] Result<std::optional<std::string>> set_paused(db::Database& database,
                                                            std::string_view kind, bool paused);

// The incidents of these jobs or versions or, without a list, every open one.
using Incidents = std::optional<std::vector<JobId>>;

// Both return how many incidents they have closed. An id that names no open one is passed over.
[[nodiscard]] Result<std::size_t> acknowledge_incidents(db::Database& database,
                                                        const Incidents& incidents);
[[nodiscard]] Result<std::size_t> retry_jobs(db::Database& database, const Incidents& incidents);

// The verdicts of the last `steps` periods of length `step`, one point for each.
[[nodiscard]] Result<json::Array> chart_verdicts(db::Database& database, Duration step, int steps);

}  // namespace aid::operations
