#include "adapters/azure/index_tags.h"

#include <fmt/core.h>

#include "adapters/web/xml.h"

namespace aid::adapters::azure {

std::optional<web::Fields> parse_index_tags(const std::string& xml) {
  const web::Xml document(xml, "Tags");
  if (!document) {
    return std::nullopt;
  }
  return web::read_tag_set(document.root());
}

std::string index_tags_xml(const web::Fields& tags) {
  return fmt::format(R"(<?xml version="1.0" encoding="utf-8"?><Tags>{}</Tags>)",
                     web::write_tag_set(tags));
}

}  // namespace aid::adapters::azure
