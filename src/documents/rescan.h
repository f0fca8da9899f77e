#pragma once

#include <functional>
#include <vector>

#include "documents/selection.h"

namespace aid::documents {

struct RescanFilter {
  Selection selection;
  // "withdrawn" stands for a clean version under a hold.
  std::vector<std::string> statuses;
  std::optional<std::string> reason;
  // In any case. An asterisk stands for anything.
  std::optional<std::string> threat;
  // For the access log.
  std::optional<KeyId> admin_key;
};

struct Rescan {
  VersionId version;
  WorkspaceId workspace;
  std::string status;
  std::optional<std::string> reason;
  std::optional<std::string> threat;
  // Why it cannot be rescanned: superseded, unfinished or released.
  std::optional<std::string> obstacle;
  std::optional<std::string> successor;
};

// Gives each matching version a pending successor, a page at a time, and tells `each`. Only a
// version that is asked for by its id is reported with an obstacle. A run that is cut off can be
// repeated.
[[nodiscard]] Result<> rescan(db::Database& database, const RescanFilter& filter, bool dry_run,
                              const std::function<void(const Rescan&)>& each);

}  // namespace aid::documents
