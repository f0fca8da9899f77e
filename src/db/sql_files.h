#pragma once

#include <span>
#include <string>
#include <string_view>

namespace aid::db {

// A file of the sql/ folder, which the build embeds in the program.
struct SqlFile {
  std::string_view path;
  std::string_view text;
};

// In path order.
[[nodiscard]] std::span<const SqlFile> all_sql_files();

// The text of sql/setup/NAME.sql.
[[nodiscard]] std::string setup_sql(std::string_view name);

}  // namespace aid::db
