#include "reconcile/pruning.h"

#include "support/world.h"

namespace aid::test {
namespace {

using namespace std::chrono_literals;

class Pruning : public World {
 public:
  // "JOBS FACTS KEYS". No step may delete more than its batch.
  std::string prune() {
    constexpr int kBatch = 2;
    has_tampered = true;
    reconcile::Pruning round({.jobs = 24h, .idempotency_keys = 24h}, kBatch);
    const auto total = [&] {
      const auto [jobs, facts, keys] =
          std::tie(round.tables()[0], round.tables()[1], round.tables()[2]);
      return jobs.pruned + facts.pruned + keys.pruned;
    };
    while (!round.is_done()) {
      const std::int64_t before = total();
      must(round.step(maintenance));
      EXPECT_LE(total() - before, kBatch);
    }
    const auto [jobs, facts, keys] =
        std::tie(round.tables()[0], round.tables()[1], round.tables()[2]);
    return std::to_string(jobs.pruned) + ' ' + std::to_string(facts.pruned) + ' ' +
           std::to_string(keys.pruned);
  }

  void pass_two_days() {
    pass_time(48h);
    sql("DO $$ BEGIN SET LOCAL session_replication_role = replica;"
        " UPDATE aid.background_job SET created_at = created_at - interval '2 days',"
        "   finished_at = finished_at - interval '2 days',"
        "   incident_closed_at = incident_closed_at - interval '2 days';"
        " UPDATE aid.fact SET created_at = created_at - interval '2 days';"
        " UPDATE aid.idempotency_key SET created_at = created_at - interval '2 days'; END $$");
  }

  documents::VersionRef finish(const std::string& key) {
    documents::Upload staged = stage("harmless", workspace);
    staged.idempotency_key = key;
    const auto version =
        must(documents::commit_uploads(api_database, {&staged, 1})).at(0).version.ref;
    dispatch();
    work();
    return version;
  }

  db::Pool maintenance{database.url("aid_maintenance"), 1};
};

TEST_F(Pruning, OldRowsGoInBatchesAndVersionsStay) {
  const auto first = finish("first");
  for (const auto* key : {"a", "b", "c", "d"}) {
    finish(key);
  }
  EXPECT_EQ(prune(), "0 0 0");
  pass_two_days();
  const auto young = finish("young");
  EXPECT_EQ(prune(), "5 5 5");
  EXPECT_EQ(sql("SELECT count(*) v FROM aid.domain_event_outbox"), "1");
  EXPECT_TRUE(gate_is_open(first));
  EXPECT_EQ(finish("young").version, young.version);
  EXPECT_NE(finish("first").version, first.version);
}

TEST_F(Pruning, OpenIncidentsAndUnfinishedJobsStayAndHideNoOthers) {
  sql("UPDATE aid.job_kind SET max_attempts = 1");
  engine.fail_with(Fault::kUnavailable, "scanner_unavailable");
  for (const auto* key : {"a", "b", "c"}) {
    finish(key);
  }
  engine.instead = nullptr;
  finish("done");
  const auto waiting = upload();
  dispatch();
  pass_two_days();
  EXPECT_EQ(prune(), "1 4 4");
  EXPECT_EQ(job(waiting), "queued 0");

  db::Pool as_operator(database.url("aid_operator"), 1);
  must(as_operator.call("acknowledge_incidents", {std::nullopt, 10}));
  EXPECT_EQ(prune(), "0 0 0");
  pass_two_days();
  EXPECT_EQ(prune(), "3 0 0");
}

TEST_F(Pruning, JobOutlivesItsLastMessage) {
  finish("a");
  pass_two_days();
  sql("UPDATE aid.domain_event_outbox SET status = 'pending', dispatched_at = NULL");
  EXPECT_EQ(prune(), "0 1 1");
  dispatch();
  EXPECT_EQ(prune(), "0 0 0");
  work();
  EXPECT_EQ(depth(kPoisonQueue), 0);
}

}  // namespace
}  // namespace aid::test
