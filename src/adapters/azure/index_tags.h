#pragma once

#include <optional>
#include <string>

#include "adapters/web/client.h"

// The index tags of a blob, as the service writes and reads them.
namespace aid::adapters::azure {

// Of the body of Get Blob Tags. Empty if it is not that, which differs from having no tags.
[[nodiscard]] std::optional<web::Fields> parse_index_tags(const std::string& xml);

// The body of Set Blob Tags, which replaces every tag that the blob has.
[[nodiscard]] std::string index_tags_xml(const web::Fields& tags);

}  // namespace aid::adapters::azure
