#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "documents/rescan.h"

// Scanning stored versions a second time.
namespace aid::operations {

// Which versions an operator means. An empty member leaves none out.
struct VersionQuery {
  std::optional<VersionId> version;
  std::optional<WorkspaceId> workspace;
  // Of their creation, in any form that documents::resolve_time takes. Another is refused with
  // invalid_since or invalid_until.
  std::string since;
  std::string until;
};

inline constexpr auto kRescannedStatuses = std::to_array<std::string_view>(
    {"malicious", "unscannable", "failed", "timed_out", "withdrawn"});

struct RescanRequest {
  VersionQuery versions;
  std::vector<std::string> statuses;
  std::optional<std::string> reason;
  std::optional<std::string> threat;
  bool is_dry_run = false;
  // For the access log.
  std::optional<KeyId> admin_key;
};

// Scans blocked versions again as new ones, tells `each` as it goes, and returns how many. A
// version that is asked for by its id fails with no_such_version, version_released or
// not_rescannable. A reason that nothing matches and that no scan gives fails with unknown_reason.
[[nodiscard]] Result<std::size_t> rescan(db::Database& database, const RescanRequest& request,
                                         const std::function<void(const documents::Rescan&)>& each);

[[nodiscard]] json::Object describe_rescan(const documents::Rescan& rescan);

struct RecheckProgress {
  // With those of the earlier run.
  std::int64_t queued = 0;
  // How many an unfinished run of the same query had queued.
  std::int64_t resumed_after = 0;
  bool is_finished = false;
};

struct RecheckPace {
  std::uint64_t per_second = 1;
  // Called once, before the first step.
  std::function<void(const RecheckProgress&)> begun;
  // Waits between two steps. False stops the run, and the same query later goes on from there.
  std::function<bool(const RecheckProgress&, Duration)> rest;
};

// Queues rechecks of released versions. One that is asked for by its id and is not released fails
// with no_such_version.
[[nodiscard]] Result<RecheckProgress> recheck(db::Database& database, const VersionQuery& query,
                                              const RecheckPace& pace);

}  // namespace aid::operations
