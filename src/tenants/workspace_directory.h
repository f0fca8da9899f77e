#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/crypto.h"
#include "base/json.h"
#include "db/database.h"

// Which workspaces there are, and what they are called. Deleted ones are never shown.
namespace aid::tenants {

// Of a workspace's name, an external id and a key's label, in characters.
inline constexpr std::size_t kLongestLabel = 200;

// A part of a list that is in the order of its ids. By default it is the whole list.
struct Page {
  std::optional<std::string> after;
  std::optional<std::size_t> limit;
};

struct WorkspaceRecord {
  WorkspaceId id;
  std::string name;
  // The id by which the application knows this customer. No two workspaces share one.
  std::optional<std::string> external_id;
  std::string created_at;

  [[nodiscard]] json::Object to_json() const;
};

struct NewWorkspace {
  std::string_view name;
  std::optional<std::string> external_id;
  std::optional<Digest> first_key;
  // Who asks, if that is not an operator.
  std::optional<KeyId> admin_key;
};

struct Registration {
  WorkspaceId id;
  std::optional<KeyId> first_key;
  // False if a workspace had the external id already. Nothing has changed then.
  bool is_new = false;
};

// A workspace without an external id needs a name of its own, or this fails with name_taken.
[[nodiscard]] Result<Registration> register_workspace(db::Database& database,
                                                      const NewWorkspace& wanted);

// An empty member matches no workspace.
struct WorkspaceNames {
  std::optional<WorkspaceId> id;
  std::optional<std::string> external_id;
  std::optional<std::string> name;
};

// Those that match in any member, oldest first.
[[nodiscard]] Result<std::vector<WorkspaceRecord>> find_workspaces(db::Database& database,
                                                                   const WorkspaceNames& names);
[[nodiscard]] Result<std::vector<WorkspaceRecord>> list_workspaces(db::Database& database,
                                                                   const Page& page = {});

// The text as it is stored. A refusal calls it `what`.
[[nodiscard]] Result<std::string> checked_label(std::string_view what, std::string_view text);

}  // namespace aid::tenants
