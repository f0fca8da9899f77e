#pragma once

#include <optional>
#include <vector>

#include "base/json.h"
#include "db/database.h"

namespace aid::metadata {

// Changes those of a document's name, type, assignee, tags, fields and legal hold that `request`
// has, all or none. With `revisions`, only if the document is at one of them. A refusal is
// kInvalid.
[[nodiscard]] Result<> edit_document(db::Database& database, WorkspaceId workspace, DocumentId id,
                                     const json::Object& request,
                                     const std::optional<std::vector<std::int64_t>>& revisions,
                                     KeyId by);

}  // namespace aid::metadata
