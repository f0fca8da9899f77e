#include "cli/operator.h"

#include <fmt/core.h>

#include "base/unicode.h"
#include "tenants/api_keys.h"

namespace aid::cli {

Result<std::unique_ptr<db::Pool>> connect_as_operator(const Invocation& invocation) {
  AID_LET(url, database_url(invocation, "operator"));
  return connect(url, db::Principal::kOperator, 1);
}

void print_json(const json::Object& object) {
  fmt::print("{}\n", json::serialize(object));
}

Result<WorkspaceId> find_workspace(db::Database& database, std::string_view id_or_name) {
  AID_LET(workspaces, tenants::list_workspaces(database));
  const auto id = WorkspaceId::parse(id_or_name);
  const auto name = normalize_label(id_or_name, id_or_name.size());
  std::erase_if(workspaces, [&](const tenants::WorkspaceRecord& workspace) {
    return id ? workspace.id != *id : name != workspace.name;
  });
  if (workspaces.empty()) {
    return fail(Fault::kNotFound, "no_such_workspace",
                "there is no workspace with that id or name: see `aid workspace list`");
  }
  if (workspaces.size() > 1) {
    return fail(Fault::kInvalid, "ambiguous_workspace",
                "several workspaces have that name: give an id from `aid workspace list`");
  }
  return workspaces.front().id;
}

Result<documents::Selection> selection_of(db::Database& database, const Arguments& arguments) {
  const auto time_of = [&](std::string_view flag, std::string_view text) {
    auto time = documents::resolve_time(database, text);
    if (!time && time.error().fault == Fault::kInvalid) {
      time.error().detail = fmt::format("{} {}", flag, time.error().detail);
    }
    return time;
  };
  // It ends now at the latest, so that a run never meets the versions that it has made.
  AID_LET(present, time_of("--until", "0"));
  AID_LET(until, time_of("--until", arguments.until.empty() ? "0" : arguments.until));
  documents::Selection selection{.version = VersionId::parse(arguments.version),
                                 .until = std::min(until, present)};
  if (!arguments.version.empty() && !selection.version) {
    return fail(Fault::kInvalid, "invalid_version_id", "VERSION_ID is a version's UUID");
  }
  if (!arguments.since.empty()) {
    AID_LET(since, time_of("--since", arguments.since));
    selection.since = since;
  }
  if (!arguments.workspace.empty()) {
    AID_LET(workspace, find_workspace(database, arguments.workspace));
    selection.workspace = workspace;
  }
  return selection;
}

}  // namespace aid::cli
