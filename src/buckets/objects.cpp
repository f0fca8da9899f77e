#include "buckets/objects.h"

#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"
#include "buckets/place.h"

namespace aid::buckets {
namespace {

json::Value member_or_null(const json::Object& object, std::string_view name) {
  const json::Value* member = object.if_contains(name);
  return member == nullptr ? json::Value() : *member;
}

// A stored path leaves out the file's own name.
void start_path_with(const std::string& name, json::Value& place) {
  if (json::Array* path = place.as_object()["where"].if_array()) {
    path->emplace(path->begin(), name);
  }
}

}  // namespace

std::string as_parameter(std::span<const ObjectVersion> objects) {
  json::Array items;
  for (const ObjectVersion& object : objects) {
    if (object.size > 0 || !object.key.ends_with('/')) {
      items.push_back({{"key_hex", to_hex(object.key)},
                       {"version", json::string_or_null(unless_empty(object.version))},
                       {"etag", object.etag},
                       {"size", object.size},
                       {"written_at_ms", object.written_at_ms}});
    }
  }
  return json::serialize(items);
}

std::string file_name_in(std::string_view key) {
  return on_one_line(tidy_text(key.substr(key.rfind('/') + 1)));
}

ObjectVersion object_version_of(const json::Object& described) {
  return {.key = from_hex(json::string_at(described, "key_hex")).value_or(""),
          .version = std::string(json::string_at(described, "version")),
          .etag = std::string(json::string_at(described, "etag")),
          .size = static_cast<std::uint64_t>(json::integer_at(described, "size").value_or(0))};
}

json::Object record_of(const json::Object& described) {
  const json::Object& result = json::object_at(described, "scan");
  const std::string key = object_version_of(described).key;
  json::Object record{
      {"bucket", parse_place(json::string_at(described, "url")).value_or(BucketPlace()).name},
      {"key", is_utf8(key) ? key : tidy_text(key)}};
  for (const auto* name :
       {"version", "etag", "size", "security_status", "object_id", "bucket_id", "workspace_id"}) {
    record[name] = member_or_null(described, name);
  }
  for (const auto* name : {"sha256", "media_type", "reason", "message", "findings"}) {
    record[name] = member_or_null(result, name);
  }
  json::Object scan{{"finished_at", member_or_null(described, "scanned_at")}};
  for (const auto* name : {"engine", "signatures", "threat", "where"}) {
    scan[name] = member_or_null(result, name);
  }
  record["scan"] = result.empty() ? json::Value() : scan;

  if (json::Array* findings = record["findings"].if_array()) {
    start_path_with(file_name_in(key), record["scan"]);
    for (json::Value& finding : *findings) {
      if (finding.is_object()) {
        start_path_with(file_name_in(key), finding);
      }
    }
  }
  return record;
}

}  // namespace aid::buckets
