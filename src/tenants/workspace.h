#pragma once

#include "base/json.h"
#include "db/database.h"

namespace aid::tenants {

// Its `name`, and a member for each part of its policy.
[[nodiscard]] Result<json::Object> read_workspace(db::Database& database, WorkspaceId id);

// Applies `changes`, whose members are named as the policy's, and returns the outcome. Null resets
// a member. A bad change is kInvalid, with a detail for the client, and then nothing is changed.
[[nodiscard]] Result<json::Object> change_workspace(db::Database& database, WorkspaceId id,
                                                    const json::Value& changes, KeyId by);

}  // namespace aid::tenants
