#include "formats/text/text.h"

namespace aid::formats {

// Only its ASCII matters here.
void open_utf16(Bytes bytes, Container& container) {
  for (std::size_t at = bytes.starts_with('\xff') ? 2 : 3;
       at < bytes.size() && container.write(bytes.substr(at, 1)); at += 2) {
  }
  container.end_fragment();
}

}  // namespace aid::formats
