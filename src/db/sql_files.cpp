#include "db/sql_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/log.h"

namespace aid::db {

std::string setup_sql(std::string_view name) {
  const auto files = all_sql_files();
  const auto file =
      std::ranges::find(files, fmt::format("setup/{}.sql", name), &EmbeddedFile::path);
  ensure(file != files.end(), "the SQL file is embedded");
  return std::string(file->text);
}

}  // namespace aid::db
