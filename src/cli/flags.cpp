#include "cli/flags.h"

#include "base/text.h"
#include "cli/output.h"
#include "operations/workspaces.h"

namespace aid::cli {

CLI::Validator not_blank() {
  return {[](const std::string& value) { return trim(value).empty() ? "it is empty" : ""; }, ""};
}

void add_choices(CLI::App& command, const std::string& flag, std::vector<std::string>& chosen,
                 const std::string& help, const std::vector<std::string>& choices) {
  command.add_option(flag, chosen, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(choices));
}

void add_workspace_filter(CLI::App& command, std::string& workspace) {
  command.add_option("--workspace", workspace, "Only this workspace's, by id, external id or name")
      ->check(not_blank());
}

void add_limit(CLI::App& command, std::size_t& limit) {
  command.add_option("--limit", limit, fmt::format("The most to list (default: {})", limit))
      ->check(CLI::Range(1, 10'000));
}

Result<WorkspaceId> named_workspace(db::Database& database, std::string_view id_or_name) {
  auto workspace = operations::find_workspace(database, id_or_name);
  reword(workspace, "no_such_workspace", "{}: see `aid workspace list`");
  return workspace;
}

Result<std::optional<WorkspaceId>> workspace_filter(db::Database& database,
                                                    std::string_view id_or_name) {
  if (id_or_name.empty()) {
    return std::nullopt;
  }
  AID_LET(workspace, named_workspace(database, id_or_name));
  return workspace;
}

void VersionFlags::declare(CLI::App& command) {
  command.add_option("VERSION_ID", version, "Only this version")->check(not_blank());
  add_workspace_filter(command, workspace);
  command
      .add_option("--since", since,
                  "Only those created since 2026-03-02T09:15Z, or in the last 36h")
      ->check(not_blank());
  command.add_option("--until", until, "Only those created before such a time")->check(not_blank());
}

Result<operations::VersionQuery> VersionFlags::query(db::Database& database) const {
  const auto id = VersionId::parse(version);
  if (!version.empty() && !id) {
    return fail(Fault::kInvalid, "invalid_version_id", "VERSION_ID is a version's UUID");
  }
  AID_LET(only, workspace_filter(database, workspace));
  return operations::VersionQuery{.version = id, .workspace = only, .since = since, .until = until};
}

}  // namespace aid::cli
