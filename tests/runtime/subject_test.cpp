#include <gmock/gmock.h>

#include "adapters/postgres/postgres_queue.h"
#include "db/schema.h"
#include "reconcile/explain.h"
#include "reconcile/pruning.h"
#include "support/world.h"

namespace aid::test {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class ObjectConsumer final : public jobs::Consumer {
 public:
  [[nodiscard]] std::string_view kind() const override { return "object"; }

  Result<std::string> run(const jobs::Grant& grant) override {
    if (grant.subject.empty()) {
      return fail(Fault::kNotFound, "object_missing");
    }
    if (is_down) {
      return fail(Fault::kUnavailable, "bucket_unavailable");
    }
    return R"({"seen": )" + grant.subject + "}";
  }

  bool is_down = false;
};

// The kind of object_kind.sql, which a migration adds to the current schema.
class OwnSubjects : public World {
 public:
  OwnSubjects() {
    const std::string migration = TestDatabase::script("runtime/object_kind.sql");
    std::vector<EmbeddedFile> files(all_sql_files().begin(), all_sql_files().end());
    files.push_back({.path = "migrations/9999_objects.sql", .text = migration});
    must(db::migrate(database.url("postgres"), {}, files));
    database.add_login("aid_object_worker");
  }

  std::string add_object(std::string_view key) {
    return sql(
        "INSERT INTO aid.outside_object (workspace_id, key) VALUES ($1, $2)"
        " RETURNING subject_id v",
        {workspace, key});
  }

  std::string enqueue(const std::string& object) {
    return sql("SELECT (aid.enqueue_jobs('object', $1, ARRAY[$2::uuid], '{test}'))[1] v",
               {workspace, object});
  }

  void work_on_objects() {
    dispatch();
    jobs::Worker worker(as_worker, *queue, objects, {});
    work(worker);
  }

  std::string state_of(const std::string& job_id) {
    return sql(
        "SELECT concat_ws(' ', status, last_error) v FROM aid.background_job WHERE job_id = $1",
        {job_id});
  }

  json::Object explain(const std::string& id) {
    const auto items = must(reconcile::explain(
        as_operator, *queue_of_operator, id,
        {.recovery_grace = 60s, .open_store = []() -> Result<std::unique_ptr<BlobStore>> {
           return fail(Fault::kUnavailable, "blob_store_unavailable");
         }}));
    return items.at(0).as_object();
  }

  void prune_all() {
    has_tampered = true;
    db::Pool maintenance(database.url("aid_maintenance"), 1);
    for (reconcile::Pruning round({}); !round.is_done();) {
      must(round.step(maintenance));
    }
  }

  ObjectConsumer objects;
  db::Pool as_worker{database.url("aid_object_worker"), 1};
  db::Pool as_operator{database.url("aid_operator"), 1};
  std::unique_ptr<Queue> queue = adapters::make_postgres_queue(as_worker);
  std::unique_ptr<Queue> queue_of_operator = adapters::make_postgres_queue(as_operator);
};

TEST_F(OwnSubjects, JobRunsIsExplainedAndIsPruned) {
  const std::string object = add_object("a/b.txt");
  const std::string job_id = enqueue(object);
  const auto listed = must(as_operator.call("list_jobs", {false, "{}", "object", workspace, 9}));
  EXPECT_THAT(listed.at(0).text("item"), HasSubstr(object));

  work_on_objects();
  EXPECT_EQ(state_of(job_id), "succeeded");
  EXPECT_EQ(sql("SELECT tag v FROM aid.outside_object"), "a/b.txt");
  EXPECT_EQ(depth("aid-object"), 0);
  for (const std::string& id : {job_id, object}) {
    const json::Object told = explain(id);
    EXPECT_EQ(json::string_at(told, "why"), "The job has ended.");
    EXPECT_EQ(json::string_at(json::object_at(told, "job"), "subject_id"), object);
    EXPECT_TRUE(told.at("version").is_null() && told.at("blob_fault").is_null());
  }

  prune_all();
  EXPECT_EQ(state_of(job_id), "");
  EXPECT_EQ(sql("SELECT count(*) v FROM aid.outside_object"), "1");
}

TEST_F(OwnSubjects, LostWakeupIsRepaired) {
  const std::string job_id = enqueue(add_object("a"));
  dispatch();
  sql("DELETE FROM aid.queue_message");
  pass_time();

  db::Pool repair(database.url("aid_repair"), 1);
  const auto flow = must(reconcile::measure_flow(as_operator, *queue_of_operator));
  EXPECT_EQ(must(reconcile::rearm_lost_wakeups(repair, flow, 60s)), 1);
  work_on_objects();
  EXPECT_EQ(state_of(job_id), "succeeded");
}

TEST_F(OwnSubjects, ExhaustedJobIsAnIncidentThatCanBeRetriedOrClosed) {
  const std::string retried = enqueue(add_object("a"));
  const std::string closed = add_object("b");
  enqueue(closed);
  objects.is_down = true;
  work_on_objects();
  dispatch();
  EXPECT_EQ(depth("aid-poison"), 2);
  EXPECT_EQ(json::string_at(explain(retried), "state"), "needs_attention");

  EXPECT_EQ(must(as_operator.call("acknowledge_incidents", {"{" + closed + "}", 9})).size(), 1);
  const auto successors = must(as_operator.call("retry_jobs", {std::nullopt, 9}));
  ASSERT_EQ(successors.size(), 1);
  objects.is_down = false;
  work_on_objects();
  EXPECT_EQ(state_of(successors[0].text("successor_id")), "succeeded");
  EXPECT_EQ(sql("SELECT tag v FROM aid.outside_object WHERE tag IS NOT NULL"), "a");
}

TEST_F(OwnSubjects, DeletingTheWorkspaceErasesItsSubjectsAndEndsTheirJobs) {
  const std::string exhausted = enqueue(add_object("a"));
  objects.is_down = true;
  work_on_objects();
  const std::string waiting = enqueue(add_object("b"));
  sql("INSERT INTO aid.outside_object (workspace_id, key) VALUES ($1, 'theirs')",
      {new_workspace()});

  must(as_operator.call("delete_workspace", {workspace}));
  prune_all();
  EXPECT_EQ(sql("SELECT key v FROM aid.outside_object"), "theirs");

  const auto successors = must(as_operator.call("retry_jobs", {"{" + exhausted + "}", 9}));
  work_on_objects();
  EXPECT_EQ(state_of(waiting), "cancelled object_missing");
  EXPECT_EQ(state_of(successors.at(0).text("successor_id")), "cancelled object_missing");
}

TEST_F(OwnSubjects, JobNeedsOneSubjectOfItsKindAndWorkspace) {
  const std::string object = add_object("a");
  const auto version = upload().version;
  db::Pool administrator(database.url("postgres"), 1);
  const auto refusal = [&](std::string_view kind, WorkspaceId owner, const db::Param& version_id,
                           const db::Param& subject_id) {
    const auto inserted = administrator.query(
        "INSERT INTO aid.background_job (kind, workspace_id, version_id, subject_id, "
        "correlation_id)"
        " VALUES ($1, $2, $3, $4, 'test')",
        {kind, owner, version_id, subject_id});
    return inserted ? "" : inserted.error().detail;
  };
  EXPECT_THAT(refusal("object", new_workspace(), std::nullopt, object),
              HasSubstr("not in the job's workspace"));
  EXPECT_THAT(refusal("object", workspace, std::nullopt, version),
              HasSubstr("not in the job's workspace"));
  EXPECT_THAT(refusal("text", workspace, std::nullopt, object), HasSubstr("is about a version"));
  EXPECT_THAT(refusal("text", workspace, std::nullopt, std::nullopt), HasSubstr("has_one_subject"));
  EXPECT_THAT(refusal("object", workspace, version, object), HasSubstr("has_one_subject"));
}

}  // namespace
}  // namespace aid::test
