#pragma once

#include <string>
#include <string_view>

#include "db/database.h"

// What the keys of workspaces and those of the admin API have in common.
namespace aid::tenants {

// The prefix tells people, and scanners for leaked secrets, what kind of key it is.
[[nodiscard]] std::string new_secret(std::string_view prefix);

// A key needs no label, so an empty one passes.
[[nodiscard]] Result<std::string> checked_key_label(std::string_view label);

// From the answer of a command that revokes a key. Fails with no_such_key.
[[nodiscard]] Result<std::string> time_of_revocation(const Result<db::Rows>& answer);

}  // namespace aid::tenants
