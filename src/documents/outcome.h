#pragma once

#include "base/json.h"
#include "db/database.h"

namespace aid::documents {

// For a command that changes something at a client's request, and answers with one `outcome`.
// Any but "saved" and "changed" is kInvalid, with a detail for the client.
[[nodiscard]] Result<> outcome_of(const Result<db::Rows>& answer);

// The fault for any other outcome.
[[nodiscard]] std::unexpected<Error> refusal_for(std::string_view outcome);

// The same for an unknown id, a malformed one, and another workspace's.
[[nodiscard]] inline std::unexpected<Error> not_found() {
  return fail(Fault::kInvalid, "not_found", "There is nothing at this path in your workspace.");
}

// The column `item` of each row.
[[nodiscard]] Result<json::Array> items_of(const Result<db::Rows>& answer);

}  // namespace aid::documents
