#include "tenants/file_policy.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/encoding.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"

namespace aid::tenants {
namespace {

constexpr std::size_t kMostTypes = 200;

std::unexpected<Error> refuse(std::string why) {
  return fail(Fault::kInvalid, "invalid_policy", std::move(why));
}

bool is_name(std::string_view text) {
  constexpr std::size_t kLongestName = 127;
  return !text.empty() && text.size() <= kLongestName && to_lower(text) == text &&
         std::ranges::all_of(text, [](char c) {
           return is_alphanumeric(c) || std::string_view("!#$&^_.+-").contains(c);
         });
}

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

Result<json::Value> checked_types(std::string_view member, const json::Value& value) {
  if (value.is_null()) {
    return json::Value(json::Array());
  }
  if (!value.is_array() || value.get_array().size() > kMostTypes) {
    return refuse(fmt::format("{} is a list of at most {} media types.", member, kMostTypes));
  }
  json::Array types;
  for (const json::Value& item : value.get_array()) {
    const std::string type =
        item.is_string() ? to_lower(trim(cut(item.get_string(), ';').first)) : "";
    if (!is_media_type(type) && type != "*/*" &&
        !(type.ends_with("/*") && is_name(type.substr(0, type.size() - 2)))) {
      return refuse(fmt::format(R"({}[{}] is not like "application/pdf" or "image/*".)", member,
                                types.size()));
    }
    types.emplace_back(type);
  }
  return json::Value(types);
}

Result<json::Value> checked_size(const json::Value& value) {
  const auto size =
      parse_size(value.is_string() ? std::string(value.get_string()) : json::serialize(value));
  if (value.is_null()) {
    return value;
  }
  if (!size || *size == 0 || *size > kMiB * kMiB) {
    return refuse(R"(max_upload_size is a number of bytes or a size like "25MiB", up to 1TiB.)");
  }
  return json::Value(*size);
}

Result<Workspace> workspace_of(const db::Rows& rows) {
  if (rows.empty()) {
    return fail(Fault::kNotFound, "no_such_workspace");
  }
  return Workspace{.name = rows[0].text("name"),
                   .policy = FilePolicy::from_stored(
                       json::parse_object(rows[0].text("policy")).value_or(json::Object()))};
}

}  // namespace

bool is_media_type(std::string_view text) {
  const auto [type, subtype] = cut(text, '/');
  return is_name(type) && is_name(subtype);
}

FilePolicy FilePolicy::from_stored(const json::Object& stored) {
  const auto types_at = [&](std::string_view name) {
    return map(json::array_at(stored, name),
               [](const json::Value& type) { return std::string(type.as_string()); });
  };
  return {.allowed_types = types_at("allowed_types"),
          .denied_types = types_at("denied_types"),
          .max_upload_size = json::integer_at(stored, "max_upload_size")};
}

bool FilePolicy::admits(std::string_view media_type) const {
  const std::string type = detected_name_of(std::string(media_type));
  const auto is_met = [&](const std::string& pattern) {
    return matches(detected_name_of(pattern), type);
  };
  return std::ranges::none_of(denied_types, is_met) &&
         (allowed_types.empty() || std::ranges::any_of(allowed_types, is_met));
}

Result<Workspace> change_workspace(db::Database& database, WorkspaceId id,
                                   const json::Object& changes) {
  json::Object checked;
  for (const auto& [key, value] : changes) {
    const std::string_view member = key;
    const bool is_size = member == "max_upload_size";
    if (!is_size && member != "allowed_types" && member != "denied_types") {
      return refuse(fmt::format("{} is none of allowed_types, denied_types and max_upload_size.",
                                percent_encode(member.substr(0, 40))));
    }
    AID_LET(valid, is_size ? checked_size(value) : checked_types(member, value));
    checked[member] = std::move(valid);
  }
  AID_LET(rows, database.call("change_workspace", {id, json::serialize(checked)}));
  return workspace_of(rows);
}

Result<Workspace> read_workspace(db::Database& database, WorkspaceId id) {
  AID_LET(rows, database.call("read_workspace", {id}));
  return workspace_of(rows);
}

}  // namespace aid::tenants
