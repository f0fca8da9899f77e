#include "adapters/azure/index_tags.h"

#include <fmt/core.h>

#include "adapters/web/xml.h"

namespace aid::adapters::azure {

std::optional<web::Fields> parse_index_tags(const std::string& xml) {
  const web::Xml document(xml, "Tags");
  if (!document) {
    return std::nullopt;
  }
  web::Fields tags;
  for (const pugi::xml_node tag : document.root().child("TagSet").children("Tag")) {
    tags[tag.child_value("Key")] = tag.child_value("Value");
  }
  return tags;
}

std::string index_tags_xml(const web::Fields& tags) {
  std::string xml = R"(<?xml version="1.0" encoding="utf-8"?><Tags><TagSet>)";
  for (const auto& [key, value] : tags) {
    xml += fmt::format("<Tag><Key>{}</Key><Value>{}</Value></Tag>", web::escape_xml(key),
                       web::escape_xml(value));
  }
  return xml + "</TagSet></Tags>";
}

}  // namespace aid::adapters::azure
