#include "db/param.h"

namespace aid::db {

void Param::append_as_element(std::string& array) const {
  if (array.size() > 1) {
    array += ',';
  }
  if (!text_) {
    array += "NULL";
    return;
  }
  array += '"';
  for (const char c : *text_) {
    if (c == '"' || c == '\\') {
      array += '\\';
    }
    array += c;
  }
  array += '"';
}

}  // namespace aid::db
