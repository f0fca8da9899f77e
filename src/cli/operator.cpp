#include "cli/operator.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/unicode.h"
#include "cli/local/data_folder.h"
#include "cli/store_places.h"
#include "tenants/api_keys.h"

namespace aid::cli {
namespace {

bool names_a_store(std::string_view setting) {
  return setting == "AID_QUEUE" || setting == "AID_BLOB_STORE" ||
         std::ranges::any_of(store_places(),
                             [&](const auto& one) { return one.second == setting; });
}

}  // namespace

Result<std::unique_ptr<db::Pool>> connect_for_reports(const Invocation& invocation,
                                                      std::string_view login,
                                                      db::Principal principal,
                                                      db::Surplus surplus) {
  AID_LET(url, database_url(invocation, login));
  AID_TRY(db::certify(url, principal, surplus));
  return std::make_unique<db::Pool>(url, 1, std::chrono::minutes(1));
}

Result<std::unique_ptr<db::Pool>> connect_as_operator(const Invocation& invocation) {
  return connect_for_reports(invocation, "operator", db::Principal::kOperator, db::Surplus::kAny);
}

Result<std::unique_ptr<db::Pool>> connect_as_reader(const Invocation& invocation) {
  return connect_for_reports(invocation, "reporter", db::Principal::kReporter, db::Surplus::kAny);
}

Result<Settings> settings_for_operator(const Invocation& invocation) {
  Settings settings = invocation.settings;
  if (invocation.arguments.every.empty()) {
    settings.allow_shared_key();
  }
  if (invocation.arguments.data_dir.empty()) {
    return settings;
  }
  AID_LET(stack, local::describe_running_stack(invocation.arguments.data_dir));
  for (const auto& [name, value] : json::object_at(stack, "settings")) {
    // Another store beside this database would be nothing but orphans.
    if (names_a_store(name) || !settings.is_given(name)) {
      settings.set(std::string(name), std::string(value.as_string()));
    }
  }
  return settings;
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

Result<std::optional<WorkspaceId>> selected_workspace(db::Database& database,
                                                      const Arguments& arguments) {
  if (arguments.workspace.empty()) {
    return std::nullopt;
  }
  AID_LET(workspace, find_workspace(database, arguments.workspace));
  return workspace;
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
  AID_LET(workspace, selected_workspace(database, arguments));
  selection.workspace = workspace;
  return selection;
}

}  // namespace aid::cli
