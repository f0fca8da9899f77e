#include "tenants/file_policy.h"

#include <algorithm>
#include <map>

#include "base/map.h"
#include "base/text.h"
#include "contracts/media_type.h"

namespace aid::tenants {
namespace {

bool matches(std::string_view pattern, std::string_view type) {
  return pattern == type || pattern == "*/*" ||
         (pattern.ends_with("/*") && cut(pattern, '/').first == cut(type, '/').first);
}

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

}  // namespace

FilePolicy FilePolicy::from_stored(const json::Object& stored) {
  const auto types_at = [&](std::string_view name) {
    return map(json::array_at(stored, name),
               [](const json::Value& type) { return std::string(type.as_string()); });
  };
  return {.allowed_types = types_at("allowed_types"),
          .denied_types = types_at("denied_types"),
          .ticket_types = types_at("ticket_types"),
          .max_upload_size = json::integer_at(stored, "max_upload_size")};
}

bool FilePolicy::admits(std::string_view media_type) const {
  const std::string type = detected_name_of(std::string(media_type));
  const auto is_met = [&](const std::string& pattern) {
    return matches(detected_name_of(pattern), type);
  };
  return std::ranges::none_of(denied_types, is_met) &&
         (allowed_types.empty() || std::ranges::any_of(allowed_types, is_met)) &&
         (ticket_types.empty() || std::ranges::any_of(ticket_types, is_met));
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
  constexpr std::size_t kMostTypes = 200;
  AID_LET(items, input.is_null() ? std::vector<json::Input>() : input.list(kMostTypes));
  json::Array types;
  for (const json::Input& item : items) {
    AID_LET(type, read_media_type(item));
    types.emplace_back(type);
  }
  return types;
}

}  // namespace aid::tenants
