#pragma once

#include <span>

#include "base/json.h"
#include "contracts/bucket.h"

// Object versions on their way to the database and back.
namespace aid::buckets {

// As the command objects_in reads them. The empty objects that stand for folders are left out.
[[nodiscard]] std::string as_parameter(std::span<const ObjectVersion> objects);

// The name under which an object is scanned: the end of its key, fit to store and show.
[[nodiscard]] std::string file_name_in(std::string_view key);

// These two take what the command describe_object gives.
[[nodiscard]] ObjectVersion object_version_of(const json::Object& described);
// As webhooks and commands show it.
[[nodiscard]] json::Object record_of(const json::Object& described);

}  // namespace aid::buckets
