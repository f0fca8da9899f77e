#pragma once

#include <optional>
#include <string>

#include "db/database.h"

namespace aid::documents {

// Which versions an operator means, in any workspace. An empty member leaves none out.
struct Selection {
  std::optional<VersionId> version;
  std::optional<WorkspaceId> workspace;
  // When the version was created, as resolve_time gives it.
  std::optional<std::string> since;
  std::string until;
};

// A date, a date and time (UTC unless it has an offset), or a duration before the database's now.
// Anything else is kInvalid.
[[nodiscard]] Result<std::string> resolve_time(db::Database& database, std::string_view text);

}  // namespace aid::documents
