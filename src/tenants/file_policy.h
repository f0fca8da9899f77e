#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "db/database.h"

namespace aid::tenants {

// Whether it has the form type/subtype, in lower case.
[[nodiscard]] bool is_media_type(std::string_view text);

// Which files a workspace takes. A type is a media type, or a family such as image/*.
struct FilePolicy {
  // Empty allows every type that is not denied.
  std::vector<std::string> allowed_types;
  std::vector<std::string> denied_types;
  // It can only lower the deployment's limit.
  std::optional<std::uint64_t> max_upload_size;

  // From the members of these names, where a command's answer has them.
  [[nodiscard]] static FilePolicy from_stored(const json::Object& stored);

  [[nodiscard]] bool admits(std::string_view media_type) const;
};

struct Workspace {
  std::string name;
  FilePolicy policy;
};

// Applies `changes`, whose members are named as the policy's, and returns the outcome. Null resets
// a member. A bad change is kInvalid, with a detail for the client, and then nothing is changed.
[[nodiscard]] Result<Workspace> change_workspace(db::Database& database, WorkspaceId id,
                                                 const json::Object& changes);
[[nodiscard]] Result<Workspace> read_workspace(db::Database& database, WorkspaceId id);

}  // namespace aid::tenants
