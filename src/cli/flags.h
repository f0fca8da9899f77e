#pragma once

#include <CLI/App.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/database.h"
#include "operations/rescans.h"

// The flags that several commands have.
namespace aid::cli {

// An unset shell variable must not widen a selection.
[[nodiscard]] CLI::Validator not_blank();

// Any number of `choices`, with commas between.
void add_choices(CLI::App& command, const std::string& flag, std::vector<std::string>& chosen,
                 const std::string& help, const std::vector<std::string>& choices);
void add_workspace_filter(CLI::App& command, std::string& workspace);
void add_limit(CLI::App& command, std::size_t& limit);

[[nodiscard]] Result<WorkspaceId> named_workspace(db::Database& database,
                                                  std::string_view id_or_name);
// Empty if none is named.
[[nodiscard]] Result<std::optional<WorkspaceId>> workspace_filter(db::Database& database,
                                                                  std::string_view id_or_name);

// VERSION_ID, --workspace, --since and --until.
struct VersionFlags {
  std::string version;
  std::string workspace;
  std::string since;
  std::string until;

  void declare(CLI::App& command);
  [[nodiscard]] Result<operations::VersionQuery> query(db::Database& database) const;
};

}  // namespace aid::cli
