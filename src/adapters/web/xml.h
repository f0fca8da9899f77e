#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "adapters/web/client.h"

namespace aid::web {

class Xml {
 public:
  Xml(std::string_view text, const char* root_name);

  // False unless the text is a whole document with that root. A reply that is cut short must
  // never pass for an empty list.
  explicit operator bool() const { return !root_.empty(); }
  [[nodiscard]] pugi::xml_node root() const { return root_; }

 private:
  pugi::xml_document document_;
  pugi::xml_node root_;
};

[[nodiscard]] std::string escape_xml(std::string_view text);

// The element TagSet, which S3 and Azure write alike.
[[nodiscard]] Fields read_tag_set(pugi::xml_node parent);
[[nodiscard]] std::string write_tag_set(const Fields& tags);

}  // namespace aid::web
