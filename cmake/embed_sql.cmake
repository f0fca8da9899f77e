# Writes OUTPUT, a C++ file that holds every .sql file under ROOT, in path order.
file(GLOB_RECURSE paths RELATIVE ${ROOT} ${ROOT}/*.sql)
set(entries "")
foreach(path IN LISTS paths)
  # file(READ) drops carriage returns, so checksums do not depend on a checkout's line endings.
  file(READ ${ROOT}/${path} text)
  string(APPEND entries "      SqlFile{.path = \"${path}\", .text = R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include <array>

#include \"db/sql_files.h\"

std::span<const aid::db::SqlFile> aid::db::all_sql_files() {
  static constexpr std::array kFiles{
${entries}  };
  return kFiles;
}
")
