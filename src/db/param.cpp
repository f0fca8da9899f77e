#include "db/param.h"

#include "base/encoding.h"

namespace aid::db {

Param Param::bytes(std::string_view bytes) {
  return {"\\x" + to_hex(bytes)};
}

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
