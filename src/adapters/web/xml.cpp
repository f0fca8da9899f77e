#include "adapters/web/xml.h"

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

}  // namespace aid::web
