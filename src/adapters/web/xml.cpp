#include "adapters/web/xml.h"

#include <fmt/core.h>

#include "base/text.h"

namespace aid::web {

Xml::Xml(std::string_view text, const char* root_name) {
  // A message is evidence, so its white space stays as it is.
  constexpr unsigned kOptions =
      pugi::parse_cdata | pugi::parse_escapes | pugi::parse_ws_pcdata_single;
  if (document_.load_buffer(text.begin(), text.size(), kOptions, pugi::encoding_utf8)) {
    root_ = document_.child(root_name);
  }
}

std::string escape_xml(std::string_view text) {
  std::string escaped = replace_all(std::string(text), "&", "&amp;");
  escaped = replace_all(replace_all(std::move(escaped), "<", "&lt;"), ">", "&gt;");
  return replace_all(std::move(escaped), "\r", "&#13;");
}

Fields read_tag_set(pugi::xml_node parent) {
  Fields tags;
  for (const pugi::xml_node tag : parent.child("TagSet").children("Tag")) {
    tags[tag.child_value("Key")] = tag.child_value("Value");
  }
  return tags;
}

std::string write_tag_set(const Fields& tags) {
  std::string xml = "<TagSet>";
  for (const auto& [key, value] : tags) {
    xml += fmt::format("<Tag><Key>{}</Key><Value>{}</Value></Tag>", escape_xml(key),
                       escape_xml(value));
  }
  return xml + "</TagSet>";
}

}  // namespace aid::web
