#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace aid::api {

// Goes by what an upload says of itself in its headers, its query and its form. An uploader in a
// chunked mode sends each piece as a request, and a verdict on one says nothing about the file.
class WholeFileCheck {
 public:
  // Ignores a name that no known uploader gives a meaning.
  void note(std::string_view name, std::string_view value);
  // Refuses a piece. `size` is that of the file as it was sent, once that is known.
  [[nodiscard]] Result<> require_whole(std::optional<std::uint64_t> size) const;

 private:
  // By lower-case name.
  std::map<std::string, std::string, std::less<>> noted_;
};

}  // namespace aid::api
