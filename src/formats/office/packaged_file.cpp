#include "formats/glib_object.h"
#include "formats/office/office.h"

namespace aid::formats {

// A label and the path that the file came from, each up to a zero. Then come its kind, the path of
// a temporary copy, and its bytes, each of those two behind its size.
void open_packaged_file(Bytes bytes, Container& container) {
  constexpr std::uint64_t kIsEmbedded = 0x30000;
  Bytes rest = slice(bytes, 2);
  for (int string = 0; string < 2; ++string) {
    rest = slice(slice(rest, rest.find('\0')), 1);
  }
  if (number_at(bytes, 0, 2) != 2 || number_at(rest, 0, 4) != kIsEmbedded) {
    return;
  }
  // The label is only shown. The file is saved under this name when it is opened.
  const Bytes path = slice(rest, 8, number_at(rest, 4, 4));
  const Bytes name = path.substr(path.rfind('\\') + 1);
  rest = slice(rest, 8 + path.size());
  container.write(slice(rest, 4, number_at(rest, 0, 4)));
  container.end_file({.name = utf8_from("ISO-8859-1", name.substr(0, name.find('\0')))});
}

}  // namespace aid::formats
