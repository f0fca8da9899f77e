#pragma once

#include <string>
#include <vector>

#include "formats/finding.h"
#include "tenants/input.h"

namespace aid::tenants {

// Which files a workspace takes. A type is a media type, or a family such as image/*.
struct FilePolicy {
  // Of a workspace, or of one upload's ticket. An empty one allows everything.
  struct AllowLists {
    std::vector<std::string> types;
    std::vector<std::string> extensions;
  };

  // A file must be in each of them, so a ticket can only narrow what its workspace allows.
  std::vector<AllowLists> allowed;
  std::vector<std::string> denied_types;
  formats::Findings refused;
  // The lists also hold for the members of archives.
  bool checks_members = false;

  // From what the command describe_scan_subjects answers.
  [[nodiscard]] static FilePolicy from_stored(const json::Object& stored);

  // An empty type is one that is not known, and passes no list.
  [[nodiscard]] bool admits_type(std::string_view media_type) const;
  // Whoever allows "image/*" means pictures, and not what a browser would run.
  [[nodiscard]] bool admits_script_in(std::string_view media_type) const;
  [[nodiscard]] bool admits_name(std::string_view name) const;
};

// Whether a media type is this one, or of this family.
[[nodiscard]] bool is_of_type(std::string_view media_type, const std::string& pattern);

// The kinds that a name stands for: one, or those of the preset. Empty for an unknown name.
[[nodiscard]] formats::Findings findings_named(std::string_view name);
// Every name that findings_named knows.
[[nodiscard]] std::vector<std::string_view> names_of_findings();
// These two take a list as a person has written it, or null for an empty one.
[[nodiscard]] Result<json::Array> read_finding_names(const json::Input& input);
[[nodiscard]] Result<json::Array> read_extensions(const json::Input& input);

// A media type or a family, as a person has written it.
[[nodiscard]] Result<std::string> read_media_type(const json::Input& input);
[[nodiscard]] Result<json::Array> read_media_types(const json::Input& input);

}  // namespace aid::tenants
