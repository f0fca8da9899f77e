// aid_next_release URL [PATH SQL]...
//
// The real migrator, as a later release would run it: with further migrations and other commands.
#include <cstdio>
#include <vector>

#include "db/schema.h"
#include "support/helpers.h"

int main(int count, char** words) try {
  std::vector<aid::EmbeddedFile> files(aid::all_sql_files().begin(), aid::all_sql_files().end());
  for (int at = 2; at + 1 < count; at += 2) {
    files.push_back({.path = words[at], .text = words[at + 1]});
  }
  const std::string change = "-- " + std::to_string(count) + '\n';
  files.push_back({.path = "commands/changed.sql", .text = change});
  aid::test::must(aid::db::migrate(words[1], {}, files));
} catch (const std::exception& error) {
  std::ignore = std::fputs(error.what(), stderr);
  return 1;
}
