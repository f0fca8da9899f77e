#include "documents/file_name.h"

#include "base/unicode.h"

namespace aid::documents {

Result<std::string> normalize_file_name(std::string_view sent) {
  const std::string_view last_part = sent.substr(sent.find_last_of("/\\") + 1);
  if (!sent.empty() && (last_part.empty() || last_part == "." || last_part == "..")) {
    return fail(Fault::kInvalid, "invalid_name", "The file name names a folder.");
  }
  auto name = normalize_label(last_part, kLongestFileName);
  if (!name) {
    name.error().detail = "The file name " + name.error().detail + ".";
  }
  return name;
}

}  // namespace aid::documents
