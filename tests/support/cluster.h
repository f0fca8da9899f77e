#pragma once

#include <string>
#include <string_view>

#include "db/database.h"

namespace aid::test {

// A database of its own in a real PostgreSQL, which starts with the first one and ends with the
// test program.
class TestDatabase : Pinned {
 public:
  enum class Schema : std::uint8_t { kCurrent, kNone };

  explicit TestDatabase(Schema schema = Schema::kCurrent);
  ~TestDatabase();

  // Of the login that holds exactly this role, or of the superuser for "postgres".
  [[nodiscard]] std::string url(std::string_view role) const;

  // For a role that a test's own migration has brought.
  void add_login(std::string_view role) const;

  // The text of a file in tests/.
  [[nodiscard]] static std::string script(const std::string& path);

  // Runs SQL as the superuser, to arrange or inspect. Returns the column "v" of each row.
  std::string sql(const std::string& statement, db::Params params = {});
  // Adds witness.violations().
  void install_witness() const;

 private:
  std::string name_;
  db::Pool administrator_;
};

}  // namespace aid::test
