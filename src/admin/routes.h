#pragma once

#include "admin/call.h"

// Each route answers its call exactly once, at once or later, unless it returns a fault.
namespace aid::admin {

[[nodiscard]] Result<> post_workspace(const Call& call);
[[nodiscard]] Result<> list_workspaces(const Call& call);
[[nodiscard]] Result<> get_workspace(const Call& call);
[[nodiscard]] Result<> delete_workspace(const Call& call);
[[nodiscard]] Result<> get_erasure(const Call& call);

[[nodiscard]] Result<> post_key(const Call& call);
[[nodiscard]] Result<> list_keys(const Call& call);
[[nodiscard]] Result<> delete_key(const Call& call);

[[nodiscard]] Result<> get_quota(const Call& call);
[[nodiscard]] Result<> put_quota(const Call& call);
[[nodiscard]] Result<> get_usage(const Call& call);

[[nodiscard]] Result<> post_rescan(const Call& call);

}  // namespace aid::admin
