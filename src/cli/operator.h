#pragma once

#include "base/json.h"
#include "cli/wiring.h"
#include "documents/selection.h"

// What the operator's commands share.
namespace aid::cli {

// One connection, with the patience that a query over much data needs.
[[nodiscard]] Result<std::unique_ptr<db::Pool>> connect_for_reports(const Invocation& invocation,
                                                                    std::string_view login,
                                                                    db::Principal principal,
                                                                    db::Surplus surplus);
[[nodiscard]] Result<std::unique_ptr<db::Pool>> connect_as_operator(const Invocation& invocation);
[[nodiscard]] Result<std::unique_ptr<db::Pool>> connect_as_reader(const Invocation& invocation);
// The command's own, and under --data-dir those of the stack.
[[nodiscard]] Result<Settings> settings_for_operator(const Invocation& invocation);
[[nodiscard]] Result<WorkspaceId> find_workspace(db::Database& database,
                                                 std::string_view id_or_name);
// Empty if there is no --workspace.
[[nodiscard]] Result<std::optional<WorkspaceId>> selected_workspace(db::Database& database,
                                                                    const Arguments& arguments);
// From VERSION_ID, --workspace, --since and --until.
[[nodiscard]] Result<documents::Selection> selection_of(db::Database& database,
                                                        const Arguments& arguments);
void print_json(const json::Object& object);

}  // namespace aid::cli
