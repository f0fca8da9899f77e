#include "tenants/file_policy.h"

#include <algorithm>
#include <map>

#include "base/map.h"
#include "base/text.h"
#include "contracts/media_type.h"
#include "formats/file_names.h"

namespace aid::tenants {
namespace {

constexpr std::string_view kPreset = "active_content";
constexpr std::size_t kLongestList = 200;

// Names that people write for what the detector calls otherwise. A deny list must not miss them.
std::string detected_name_of(std::string type) {
  static const std::map<std::string_view, std::string_view> kAliases{
      {"image/jpg", "image/jpeg"},
      {"image/pjpeg", "image/jpeg"},
      {"application/x-pdf", "application/pdf"},
      {"application/x-zip-compressed", "application/zip"},
      {"application/x-gzip", "application/gzip"},
      {"application/rtf", "text/rtf"},
      {"application/xml", "text/xml"},
      {"application/vnd.rar", "application/x-rar"},
      {"application/x-rar-compressed", "application/x-rar"},
      {"application/x-msdownload", "application/vnd.microsoft.portable-executable"},
      {"application/x-dosexec", "application/vnd.microsoft.portable-executable"},
      {"audio/mp3", "audio/mpeg"},
      {"audio/wav", "audio/x-wav"},
  };
  const auto alias = kAliases.find(type);
  return alias == kAliases.end() ? std::move(type) : std::string(alias->second);
}

// Whoever allows one spelling means the other too.
std::string usual_spelling(std::string name) {
  for (const auto& [rare, usual] : {std::pair<std::string_view, std::string_view>(".jpeg", ".jpg"),
                                    {".tiff", ".tif"},
                                    {".htm", ".html"}}) {
    if (name.ends_with(rare)) {
      return name.replace(name.size() - rare.size(), rare.size(), usual);
    }
  }
  return name;
}

std::vector<std::string> texts_at(const json::Object& stored, std::string_view name) {
  return map(json::array_at(stored, name),
             [](const json::Value& text) { return std::string(text.as_string()); });
}

bool lists_type(const std::vector<std::string>& patterns, std::string_view type) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& one) { return is_of_type(type, one); });
}

}  // namespace

FilePolicy FilePolicy::from_stored(const json::Object& stored) {
  const json::Object& ticket = json::object_at(stored, "ticket_policy");
  FilePolicy policy{
      .allowed = {{texts_at(stored, "allowed_types"), texts_at(stored, "allowed_extensions")},
                  {texts_at(stored, "ticket_types"), texts_at(ticket, "allowed_extensions")}},
      .denied_types = texts_at(stored, "denied_types")};
  for (const json::Object* source : {&stored, &ticket}) {
    for (const std::string& name : texts_at(*source, "refuse")) {
      policy.refused |= findings_named(name);
    }
    policy.checks_members = policy.checks_members || json::flag_at(*source, "check_members");
  }
  // An allow list is of no use if a name may lie.
  for (const AllowLists& lists : policy.allowed) {
    policy.refused |= formats::Findings::when(!lists.types.empty() || !lists.extensions.empty(),
                                              formats::Finding::kNameMismatch);
  }
  return policy;
}

bool FilePolicy::admits_type(std::string_view media_type) const {
  return (denied_types.empty() || (!media_type.empty() && !lists_type(denied_types, media_type))) &&
         std::ranges::all_of(allowed, [&](const AllowLists& lists) {
           return lists.types.empty() || lists_type(lists.types, media_type);
         });
}

bool FilePolicy::admits_script_in(std::string_view media_type) const {
  return std::ranges::none_of(allowed, [&](AllowLists lists) {
    return is_of_type(media_type, "image/*") && std::erase(lists.types, "image/*") > 0 &&
           !lists_type(lists.types, media_type);
  });
}

bool FilePolicy::admits_name(std::string_view name) const {
  const std::string plain = usual_spelling(formats::plain_name_of(name));
  return std::ranges::all_of(allowed, [&](const AllowLists& lists) {
    return lists.extensions.empty() ||
           std::ranges::any_of(lists.extensions, [&](const std::string& one) {
             return one.empty() ? !plain.contains('.') : plain.ends_with(usual_spelling('.' + one));
           });
  });
}

bool is_of_type(std::string_view media_type, const std::string& pattern) {
  const std::string type = detected_name_of(std::string(media_type));
  return detected_name_of(pattern) == type || pattern == "*/*" ||
         (pattern.ends_with("/*") && cut(pattern, '/').first == cut(type, '/').first);
}

formats::Findings findings_named(std::string_view name) {
  using enum formats::Finding;
  if (name == kPreset) {
    return formats::Findings(kMacro) | kScript | kProgram | kExternalContent | kNameMismatch;
  }
  const auto* found = std::ranges::find(formats::kFindingNames, name);
  return found == formats::kFindingNames.end()
             ? formats::Findings()
             : static_cast<formats::Finding>(found - formats::kFindingNames.begin());
}

std::vector<std::string_view> names_of_findings() {
  std::vector<std::string_view> names(formats::kFindingNames.begin(), formats::kFindingNames.end());
  names.push_back(kPreset);
  return names;
}

Result<json::Array> read_finding_names(const json::Input& input) {
  AID_LET(items, input.is_null() ? std::vector<json::Input>() : input.list(kLongestList));
  json::Array names;
  for (const json::Input& item : items) {
    AID_LET(name, item.one_of(names_of_findings()));
    names.emplace_back(name);
  }
  return names;
}

Result<json::Array> read_extensions(const json::Input& input) {
  AID_LET(items, input.is_null() ? std::vector<json::Input>() : input.list(kLongestList));
  json::Array extensions;
  for (const json::Input& item : items) {
    std::string extension = to_lower(item.label(32).value_or(item.value() == "" ? "" : "?"));
    const bool is_none = extension.empty();
    extension.erase(0, extension.starts_with("*.") ? 1 : 0);
    extension.erase(0, extension.starts_with('.') ? 1 : 0);
    if (!is_none && (extension.empty() || extension.ends_with('.') ||
                     extension.find_first_of("*?/\\ ,;") != std::string::npos)) {
      return item.refuse(
          R"(must be like "pdf" or "tar.gz", or "" for a name without an extension)");
    }
    extensions.emplace_back(extension);
  }
  return extensions;
}

Result<std::string> read_media_type(const json::Input& input) {
  std::string type = to_lower(trim(cut(input.label(SIZE_MAX).value_or(""), ';').first));
  // A family is well formed if one of its members is.
  const std::string member = type.ends_with("/*") ? type.substr(0, type.size() - 1) + 'x' : type;
  if (type != "*/*" && !is_media_type(member)) {
    return input.refuse(R"(must be like "application/pdf" or "image/*")");
  }
  return type;
}

Result<json::Array> read_media_types(const json::Input& input) {
  AID_LET(items, input.is_null() ? std::vector<json::Input>() : input.list(kLongestList));
  json::Array types;
  for (const json::Input& item : items) {
    AID_LET(type, read_media_type(item));
    types.emplace_back(type);
  }
  return types;
}

}  // namespace aid::tenants
