#include "adapters/scanner/probe_files.h"
#include "base/encoding.h"
#include "db/schema.h"
#include "support/world.h"

namespace aid::test {
namespace {

using namespace std::chrono_literals;

class Working : public World {
 public:
  // A worker that holds the lease of a new upload.
  std::unique_ptr<jobs::Worker> claim_upload() {
    version = upload();
    dispatch();
    auto worker = new_worker();
    EXPECT_EQ(must(worker->claim()).granted, 1);
    return worker;
  }

  void enqueue(const std::string& body) {
    must(dispatcher_queue.send("aid-scan", {&body, 1}).front());
  }

  jobs::Wakeup take_wakeup() {
    dispatch();
    return must(jobs::decode_wakeup(sql("DELETE FROM aid.queue_message RETURNING body v")));
  }

  [[nodiscard]] db::Connection lock_jobs() const {
    const auto deadline = Deadline::after(60s);
    auto holder = must(db::Connection::open(database.url("postgres"), deadline));
    must(holder.run_script("BEGIN; SELECT FROM aid.background_job FOR UPDATE", deadline));
    return holder;
  }

  documents::VersionRef version;
};

TEST_F(Working, OneBatchGivesEachWorkspacesVersionItsOwnVerdictAndFact) {
  const auto clean = upload();
  const auto malicious = upload("x" + adapters::eicar(), new_workspace());
  const auto empty = upload("", new_workspace());
  dispatch();
  work();
  EXPECT_EQ(status(clean), "clean");
  EXPECT_EQ(status(malicious), "malicious");
  EXPECT_EQ(status(empty), "unscannable empty");
  EXPECT_EQ(job(empty), "succeeded 1");
  EXPECT_TRUE(gate_is_open(clean));
  EXPECT_FALSE(gate_is_open(malicious) || gate_is_open(empty));
  EXPECT_EQ(sql("SELECT fact_type v FROM aid.fact JOIN aid.document_version USING (version_id)"
                " WHERE fact.xmin = document_version.xmin ORDER BY 1"),
            "document_version.clean; document_version.malicious; document_version.unscannable");
  EXPECT_EQ(depth("aid-scan"), 0);
}

TEST_F(Working, ClaimsOnlyForFreeSlots) {
  for (int i = 0; i < 5; ++i) {
    upload();
  }
  dispatch();
  const auto worker = new_worker(2);
  EXPECT_EQ(must(worker->claim()).granted, 2);
  EXPECT_EQ(must(worker->claim()).granted, 0);
  worker->run_next();
  EXPECT_EQ(must(worker->claim()).granted, 1);
}

TEST_F(Working, ReachesAnotherWorkspacesJobBehindAFloodAndPassesOnWhatItCannotStart) {
  for (int i = 0; i < 10; ++i) {
    upload();
  }
  dispatch();
  const auto late = upload("harmless", new_workspace());
  dispatch();
  auto worker = new_worker(4);
  std::size_t granted = 0;
  for (auto counts = must(worker->claim()); counts.messages > 0; counts = must(worker->claim())) {
    granted += counts.granted;
  }
  EXPECT_EQ(granted, 4);
  EXPECT_EQ(job(late), "running 1");

  worker->stop_claiming();
  EXPECT_EQ(must(new_worker(16)->claim()).granted, 7);
}

TEST_F(Working, RenewsLeaseAndVisibilityTogetherAndDeletesWithTheNewestReceipt) {
  const auto worker = claim_upload();
  for (int renewal = 0; renewal < 3; ++renewal) {
    pass_time(20s);
    must(worker->renew());
    must(worker->settle());
  }
  EXPECT_EQ(must(new_worker()->claim()).messages, 0);
  duplicate_wakeups();
  work();
  EXPECT_EQ(job(version), "running 1");

  worker->run_next();
  must(worker->settle());
  EXPECT_EQ(depth("aid-scan"), 1) << "only the deferred duplicate is left";
}

TEST_F(Working, VisibilityIsNotRenewedWithoutTheLease) {
  const auto worker = claim_upload();
  const std::string visibility = "SELECT visible_at v FROM aid.queue_message";
  const std::string before = sql(visibility);
  const auto holder = lock_jobs();
  EXPECT_EQ(must(worker->renew()), 1);
  must(worker->settle());
  EXPECT_EQ(sql(visibility), before);
}

TEST_F(Working, AttemptUnderWaySurvivesAMigration) {
  const auto worker = claim_upload();
  const auto queued = upload();
  sql("UPDATE aid.schema_migration SET checksum = 'older' WHERE name = 'commands'");
  EXPECT_EQ(must(db::migrate(database.url("postgres"), {})).size(), 1);
  worker->run_next();
  dispatch();
  work(*worker);
  EXPECT_EQ(job(version), "succeeded 1");
  EXPECT_EQ(job(queued), "succeeded 1");
}

TEST_F(Working, LeaseCannotBeRenewedPastTheAttemptsDeadline) {
  sql("UPDATE aid.job_kind SET max_attempts = 1");
  const auto hung = claim_upload();
  pass_time(16min);
  must(hung->renew());
  duplicate_wakeups();
  work();
  EXPECT_EQ(status(version), "timed_out attempt_timeout");
}

TEST_F(Working, StaleOwnerCannotCommitOrTouchTheMessage) {
  const auto stale = claim_upload();
  engine.instead = [](ByteStream&) { return ScanReport{.verdict = Verdict::kMalicious}; };
  stale->run_next();
  engine.instead = nullptr;
  pass_time();
  const auto successor = new_worker();
  must(successor->claim());
  EXPECT_EQ(must(successor->claim()).granted, 1);

  must(stale->settle());
  EXPECT_TRUE(stale->is_idle());
  EXPECT_EQ(status(version), "scanning");
  EXPECT_EQ(depth("aid-scan"), 1);
  successor->run_next();
  must(successor->settle());
  EXPECT_EQ(status(version), "clean");
}

TEST_F(Working, LostLeaseStopsTheScan) {
  const auto stale = claim_upload();
  pass_time();
  work();
  must(stale->renew());
  engine.instead = [](ByteStream& content) {
    EXPECT_EQ(code_of(read_all(content)), "attempt_abandoned");
    return ScanReport{};
  };
  EXPECT_TRUE(stale->run_next());
  EXPECT_TRUE(stale->is_idle());
  EXPECT_EQ(job(version), "succeeded 2 worker_lost");
}

TEST_F(Working, LostRepliesToClaimAndFinishCostNothing) {
  version = upload();
  dispatch();
  worker_database.lose_next_reply = {"claim_jobs", "finish_jobs"};
  const auto worker = new_worker();
  EXPECT_FALSE(worker->claim());
  pass_time(20s);
  worker->stop_claiming();
  EXPECT_EQ(must(worker->claim()).granted, 1)
      << "even a draining worker runs what it was charged for";
  EXPECT_EQ(sql("SELECT lease_until > now() + '11s' v FROM aid.background_job"), "t");
  worker->run_next();
  EXPECT_FALSE(worker->settle());
  EXPECT_EQ(depth("aid-scan"), 1);
  must(worker->renew());
  must(worker->settle());
  EXPECT_EQ(job(version), "succeeded 1");
  EXPECT_EQ(depth("aid-scan"), 0);
}

TEST_F(Working, RepeatedFailureReportIsCountedOnce) {
  const auto worker = claim_upload();
  engine.fail_with(Fault::kUnavailable, "scanner_unavailable");
  worker->run_next();
  worker_database.lose_next_reply = {"finish_jobs"};
  EXPECT_FALSE(worker->settle());
  must(worker->settle());
  pass_time(6s);
  work();
  EXPECT_EQ(job(version), "queued 2 scanner_unavailable");
}

TEST_F(Working, LockedRowIsBusyAndNotPoison) {
  version = upload();
  dispatch();
  auto holder = lock_jobs();
  const auto worker = new_worker();
  EXPECT_EQ(must(worker->claim()).granted, 0);
  EXPECT_EQ(depth("aid-poison"), 0);

  must(holder.run_script("COMMIT", Deadline::after(60s)));
  pass_time(1s);
  work(*worker);
  EXPECT_EQ(job(version), "succeeded 1");
}

TEST_F(Working, JunkAndForgedIdsArePreservedAndBlockNothing) {
  version = upload();
  const jobs::Wakeup real = take_wakeup();
  std::vector<jobs::Wakeup> forged(4, real);
  forged[0].workspace = new_workspace();
  forged[1].job = JobId::generate();
  forged[2].event = EventId::generate();
  forged[3].event_type = "background_job.needs_attention";
  std::vector<std::string> bodies{R"(not {"json", '\)", R"({"v":2})", std::string(100'000, '[')};
  std::ranges::transform(forged, std::back_inserter(bodies), jobs::encode);
  for (const std::string& body : bodies) {
    enqueue(body);
  }
  work();
  EXPECT_EQ(job(version), "queued 0");
  EXPECT_EQ(depth("aid-scan"), 0);
  for (const std::string& body : bodies) {
    EXPECT_EQ(sql("SELECT queue_name v FROM aid.queue_message WHERE body = $1", {body}),
              "aid-poison");
  }

  enqueue(to_base64(jobs::encode(real)));
  work();
  EXPECT_EQ(status(version), "clean");
}

TEST_F(Working, JunkStaysUntilThePoisonQueueHasItsCopy) {
  enqueue("junk");
  worker_queue.refuses_send = [](std::string_view) { return true; };
  work();
  EXPECT_EQ(depth("aid-scan"), 1);
  worker_queue.refuses_send = nullptr;
  pass_time();
  work();
  EXPECT_EQ(sql("SELECT queue_name || ' ' || body v FROM aid.queue_message"), "aid-poison junk");
}

TEST_F(Working, CleanNeedsEveryByteRead) {
  const auto worker = claim_upload();
  engine.instead = [](ByteStream&) { return ScanReport{.verdict = Verdict::kClean}; };
  worker->run_next();
  must(worker->settle());
  EXPECT_EQ(job(version), "queued 1 scan_incomplete");
}

TEST_F(Working, DatabaseRefusesAVerdictOnOtherBytes) {
  documents::Upload staged = stage("what the store holds", workspace);
  staged.blob.sha256 = sha256("what the client sent");
  version = must(documents::commit_uploads(api_database, {&staged, 1})).front().version.ref;
  dispatch();
  work();
  EXPECT_EQ(job(version), "queued 1 digest_mismatch");
  EXPECT_FALSE(gate_is_open(version));
}

TEST_F(Working, ResultThatCannotBeStoredFailsOnlyItsOwnJob) {
  const auto worker = claim_upload();
  const auto innocent = upload();
  dispatch();
  must(worker->claim());
  engine.instead = [](ByteStream&) {
    return ScanReport{.verdict = Verdict::kMalicious, .threat = std::string("a\0\xff", 3)};
  };
  worker->run_next();
  engine.instead = nullptr;
  worker->run_next();
  must(worker->settle());
  EXPECT_EQ(job(version), "queued 1 result_refused");
  EXPECT_EQ(status(innocent), "clean");
}

}  // namespace
}  // namespace aid::test
