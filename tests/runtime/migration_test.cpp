#include <gmock/gmock.h>

#include <future>

#include "db/certification.h"
#include "db/schema.h"
#include "support/cluster.h"
#include "support/helpers.h"

namespace aid::test {
namespace {

using ::testing::HasSubstr;

std::vector<EmbeddedFile> files_with(EmbeddedFile extra) {
  std::vector<EmbeddedFile> files(all_sql_files().begin(), all_sql_files().end());
  files.push_back(extra);
  return files;
}

std::string refusal(const TestDatabase& database) {
  const auto certified = db::certify(database.url("aid_api"), db::Principal::kApi);
  return certified ? "" : certified.error().detail;
}

TEST(Migrating, FourAtOnceApplyEachMigrationOnce) {
  const TestDatabase database(TestDatabase::Schema::kNone);
  EXPECT_THAT(refusal(database), HasSubstr("no AID schema: run `aid migrate`"));
  std::vector<std::future<bool>> migrators(4);
  for (auto& migrator : migrators) {
    migrator = std::async(std::launch::async,
                          [&] { return !must(db::migrate(database.url("postgres"), {})).empty(); });
  }
  EXPECT_EQ(std::ranges::count_if(migrators, [](auto& applied_any) { return applied_any.get(); }),
            1);
  EXPECT_EQ(refusal(database), "");
}

TEST(Migrating, NewerSchemaIsRefusedByProcessAndMigrator) {
  const TestDatabase database;
  must(db::migrate(database.url("postgres"), {},
                   files_with({.path = "migrations/9999_next.sql", .text = "SELECT"})));
  EXPECT_THAT(refusal(database), HasSubstr("9999_next.sql, which this program does not know"));
  EXPECT_EQ(code_of(db::migrate(database.url("postgres"), {})), "schema_mismatch");
}

TEST(Migrating, EditedMigrationIsRefused) {
  TestDatabase database;
  database.sql("UPDATE aid.schema_migration SET checksum = 'other' WHERE name LIKE '0002%'");
  EXPECT_THAT(refusal(database), HasSubstr("0002_documents.sql was applied with another checksum"));
  EXPECT_EQ(code_of(db::migrate(database.url("postgres"), {})), "schema_mismatch");
}

TEST(Migrating, OtherCommandsAreRefusedUntilMigrateReplacesThem) {
  const TestDatabase database;
  must(db::migrate(
      database.url("postgres"), {},
      files_with({.path = "commands/old.sql",
                  .text = "CREATE FUNCTION aid.old() RETURNS void LANGUAGE plpgsql AS 'BEGIN END';"
                          "GRANT EXECUTE ON FUNCTION aid.old TO aid_api;"})));
  EXPECT_THAT(refusal(database), HasSubstr("run `aid migrate`"));
  EXPECT_THAT(must(db::migrate(database.url("postgres"), {})), ::testing::ElementsAre("commands"));
  EXPECT_EQ(refusal(database), "");
}

TEST(Migrating, FailedMigrationLeavesNothing) {
  TestDatabase database(TestDatabase::Schema::kNone);
  const auto failed =
      db::migrate(database.url("postgres"), {},
                  files_with({.path = "migrations/9999_bad.sql", .text = "NONSENSE"}));
  ASSERT_FALSE(failed);
  EXPECT_THAT(failed.error().detail, HasSubstr("9999_bad.sql"));
  EXPECT_EQ(database.sql("SELECT count(*) v FROM pg_namespace WHERE nspname = 'aid'"), "0");
}

TEST(Migrating, KindThatNamesWhatIsMissingIsRefused) {
  const TestDatabase database;
  for (const auto& [change, missing] :
       {std::pair{"UPDATE aid.job_kind SET after_finish = 'misspelt'", "aid.misspelt"},
        {"UPDATE aid.job_kind SET result_table = 'misspelt'", "aid.misspelt"},
        {"UPDATE aid.job_kind SET result_table = 'webhook'", "webhook.version_id"},
        {"UPDATE aid.job_kind SET subject_table = 'webhook'", "webhook.subject_id"}}) {
    const auto failed =
        db::migrate(database.url("postgres"), {},
                    files_with({.path = "migrations/9999_bad.sql", .text = change}));
    ASSERT_FALSE(failed) << change;
    EXPECT_THAT(failed.error().detail, HasSubstr(missing));
  }
}

TEST(Migrating, NewKindKeepsItsOwnBudget) {
  TestDatabase database;
  must(db::migrate(database.url("postgres"), {.max_attempts = 9},
                   files_with({.path = "migrations/9999_kind.sql",
                               .text = "INSERT INTO aid.job_kind (kind, wakeup_type, max_attempts)"
                                       " VALUES ('own', 'own.requested', 2)"})));
  EXPECT_EQ(database.sql("SELECT max_attempts v FROM aid.job_kind WHERE kind = 'own'"), "2");
}

TEST(Migrating, StoredPolicyChangesOnlyWhereGiven) {
  TestDatabase database;
  must(db::migrate(database.url("postgres"), {.max_attempts = 9}));
  must(db::migrate(database.url("postgres"), {.first_backoff = std::chrono::seconds(7)}));
  EXPECT_EQ(
      database.sql(
          "SELECT DISTINCT max_attempts || ' ' || first_backoff v FROM aid.job_kind ORDER BY 1"),
      "10 00:00:00.25; 18 00:00:07; 9 00:00:07");
}

}  // namespace
}  // namespace aid::test
