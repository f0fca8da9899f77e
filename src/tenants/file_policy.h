#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenants/input.h"

namespace aid::tenants {

// Which files a workspace takes. A type is a media type, or a family such as image/*.
struct FilePolicy {
  // Empty allows every type that is not denied.
  std::vector<std::string> allowed_types;
  std::vector<std::string> denied_types;
  // Of one upload's ticket. They narrow the others further.
  std::vector<std::string> ticket_types;
  // It can only lower the deployment's limit.
  std::optional<std::uint64_t> max_upload_size;

  // From the members of these names, where a command's answer has them.
  [[nodiscard]] static FilePolicy from_stored(const json::Object& stored);

  [[nodiscard]] bool admits(std::string_view media_type) const;
};

// A media type or a family, as a person has written it.
[[nodiscard]] Result<std::string> read_media_type(const json::Input& input);
[[nodiscard]] Result<json::Array> read_media_types(const json::Input& input);

}  // namespace aid::tenants
