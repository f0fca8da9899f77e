#include <sqlite3.h>

#include <memory>

#include "base/text.h"
#include "formats/archives/archives.h"
#include "formats/unpack.h"

namespace aid::formats {
namespace {

// Calls `on_row` for each row, as far as the file can be read.
void query(sqlite3* database, const std::string& text, Container& container,
           const std::function<void(sqlite3_stmt*)>& on_row) {
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(database, text.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> row(prepared, sqlite3_finalize);
  while (row && !container.is_stopped() && (status = sqlite3_step(row.get())) == SQLITE_ROW) {
    on_row(row.get());
  }
  if (status == SQLITE_NOMEM || status == SQLITE_TOOBIG) {
    container.report(Obstacle::kTooLarge);
  }
}

Bytes value_at(sqlite3_stmt* row, int column) {
  const void* data = sqlite3_column_blob(row, column);
  return bytes_at(data, sqlite3_column_bytes(row, column));
}

void copy_table(sqlite3* database, const std::string& table, Container& container) {
  // A shorter value is never split between pages, so the engine sees it as it lies.
  constexpr std::size_t kShortestSplit = 100;
  constexpr int kContentOfSqlar = 4;
  const std::string every_row = "SELECT * FROM \"" + replace_all(table, "\"", "\"\"") + '"';
  query(database, every_row, container, [&](sqlite3_stmt* row) {
    for (int column = 0; column < sqlite3_column_count(row); ++column) {
      const int type = sqlite3_column_type(row, column);
      const Bytes value = type == SQLITE_BLOB || type == SQLITE_TEXT ? value_at(row, column) : "";
      if (table == "sqlar" && column == kContentOfSqlar) {
        container.write(value);
        container.end_file({.name = std::string(value_at(row, 0)), .is_verified = true});
      } else if (value.size() >= kShortestSplit ||
                 (type == SQLITE_BLOB && looks_like_file(value))) {
        container.write(value);
        container.end_fragment();
      }
    }
  });
}

}  // namespace

void open_sqlite(Bytes bytes, Container& container) {
  // One in WAL mode would not open without its log.
  constexpr std::size_t kModeOffset = 18;
  const std::string without_log =
      has_at(bytes, kModeOffset, "\2\2") ? std::string(bytes).replace(kModeOffset, 2, "\1\1") : "";
  const Bytes file = without_log.empty() ? bytes : without_log;
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> owned(database, sqlite3_close);
  if (sqlite3_deserialize(database, "main", const_cast<unsigned char*>(unsigned_data(file)),
                          std::ssize(file), std::ssize(file),
                          SQLITE_DESERIALIZE_READONLY) != SQLITE_OK) {
    return;
  }
  // The second lets it open although the definition of some table is faulty.
  sqlite3_exec(database, "PRAGMA trusted_schema = OFF; PRAGMA writable_schema = ON", nullptr,
               nullptr, nullptr);
  query(database, "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0", container,
        [&](sqlite3_stmt* row) { copy_table(database, std::string(value_at(row, 0)), container); });
  // A file that is cut into pages would look broken from outside.
  query(
      database,
      "SELECT pgoffset, pgsize FROM dbstat WHERE pagetype = 'overflow' OR mx_payload > pgsize - 35",
      container, [&](sqlite3_stmt* row) {
        container.cover(slice(bytes, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)));
      });
}

}  // namespace aid::formats
