#pragma once

#include <span>
#include <string_view>

namespace aid {

// A text file that the build has put into the program.
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

// The folders sql/ and web/, in path order. The libraries aid_db and aid_http hold them.
[[nodiscard]] std::span<const EmbeddedFile> all_sql_files();
[[nodiscard]] std::span<const EmbeddedFile> all_web_files();

}  // namespace aid
