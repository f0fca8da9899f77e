#include "adapters/postgres/postgres_queue.h"
#include "support/world.h"

namespace aid::test {
namespace {

using namespace std::chrono_literals;

class Dispatching : public World {
 public:
  // Longer than a test can stall, and shorter than pass_time.
  Dispatching() { sql("UPDATE aid.job_kind SET window_patience = '1 minute'"); }

  jobs::DispatchCounts rival_pass() {
    db::Pool pool(database.url("aid_dispatcher"), 1);
    const auto queue = adapters::make_postgres_queue(pool);
    return must(jobs::Dispatcher(pool, *queue, {}).run_pass());
  }

  std::string outbox() {
    return sql(
        "SELECT concat_ws(' ', status, dispatch_attempts, last_error) v"
        " FROM aid.domain_event_outbox ORDER BY created_at");
  }

  void flood(WorkspaceId owner, int files) {
    const documents::Upload model = stage("flood", owner);
    std::vector<documents::Upload> uploads;
    for (int i = 0; i < files; ++i) {
      uploads.push_back({.blob = model.blob, .name = "flood", .correlation_id = "test"});
      uploads.back().blob.key.blob = BlobId::generate();
    }
    must(documents::commit_uploads(api_database, uploads));
  }
};

TEST_F(Dispatching, SendsOnlyIdentifiersAndOnlyOnce) {
  upload();
  EXPECT_EQ(dispatch().sent, 1);
  EXPECT_EQ(dispatch().sent, 0);
  EXPECT_EQ(outbox(), "dispatched 1");
  EXPECT_EQ(sql("SELECT body::jsonb v FROM aid.queue_message WHERE queue_name = 'aid-scan'"),
            sql("SELECT jsonb_build_object('v', 1, 'eventId', event_id, 'eventType',"
                " 'document_version.scan_requested', 'workspaceId', workspace_id,"
                " 'backgroundJobId', job_id) v FROM aid.domain_event_outbox"));
}

TEST_F(Dispatching, RelaySendsTheSameBytesAsTheSteps) {
  upload();
  dispatch();
  sql("UPDATE aid.domain_event_outbox SET status = 'pending', dispatched_at = NULL");
  dispatcher_database.unreachable = {"claim_outbox"};
  jobs::Dispatcher relaying(dispatcher_database, dispatcher_queue, {.relays = true});
  EXPECT_EQ(must(relaying.run_pass()).sent, 1);
  EXPECT_EQ(outbox(), "dispatched 2");
  EXPECT_EQ(sql("SELECT count(*) v FROM aid.queue_message GROUP BY queue_name, body"), "2");
}

TEST_F(Dispatching, RelayThatCannotSendRecordsWhy) {
  upload();
  sql("DELETE FROM aid.queue_access WHERE operation = 'send'");
  jobs::Dispatcher relaying(dispatcher_database, dispatcher_queue, {.relays = true});
  EXPECT_EQ(must(relaying.run_pass()).failed, 1);
  EXPECT_EQ(outbox(), "pending 1 database_permission_denied");
}

TEST_F(Dispatching, PausedSendHoldsNoLockAndKeepsItsClaim) {
  upload();
  dispatcher_queue.during_next_send = [&] {
    EXPECT_EQ(sql("SELECT count(*) v FROM pg_stat_activity"
                  " WHERE usename = 'aid_dispatcher_login' AND xact_start IS NOT NULL"),
              "0");
    EXPECT_EQ(sql("SELECT status v FROM aid.domain_event_outbox FOR UPDATE NOWAIT"), "pending");
    EXPECT_EQ(rival_pass().sent, 0);
  };
  EXPECT_EQ(dispatch().sent, 1);
  EXPECT_EQ(depth("aid-scan"), 1);
}

TEST_F(Dispatching, DeathAfterTheSendGivesADuplicateAndOneScan) {
  const auto version = upload();
  dispatcher_database.unreachable = {"finalize_outbox"};
  EXPECT_FALSE(dispatcher.run_pass());
  EXPECT_EQ(rival_pass().sent, 0);

  pass_time();
  EXPECT_EQ(rival_pass().sent, 1);
  EXPECT_EQ(depth("aid-scan"), 2);
  work();
  pass_time();
  work();
  EXPECT_EQ(job(version), "succeeded 1");
  EXPECT_EQ(engine.scans, 1);
  EXPECT_EQ(depth("aid-scan"), 0);
}

TEST_F(Dispatching, StaleOwnerSkipsTheRestOfAReclaimedBatch) {
  flood(workspace, 3);
  dispatcher_queue.group_size = 1;
  dispatcher_queue.during_next_send = [&] {
    pass_time();
    EXPECT_EQ(rival_pass().sent, 3);
  };
  const auto counts = dispatch();
  EXPECT_EQ(counts.ambiguous, 1);
  EXPECT_EQ(counts.skipped, 2);
  EXPECT_EQ(depth("aid-scan"), 4);
  EXPECT_EQ(outbox(), "dispatched 1; dispatched 1; dispatched 1");
}

TEST_F(Dispatching, EachSendRenewsItsClaimFirst) {
  flood(workspace, 2);
  dispatcher_queue.group_size = 1;
  dispatcher_queue.during_next_send = [&] {
    pass_time();
    dispatcher_queue.during_next_send = [&] { EXPECT_EQ(rival_pass().sent, 0); };
  };
  EXPECT_EQ(dispatch().sent, 2);
  EXPECT_EQ(depth("aid-scan"), 2);
}

TEST_F(Dispatching, PartlyFailedBatchRetriesOnlyItsFailuresAfterABackoff) {
  upload();
  upload();
  upload();
  dispatcher_queue.refuses_send = [sends = 0](std::string_view) mutable { return ++sends == 2; };
  EXPECT_EQ(dispatch().failed, 1);
  EXPECT_EQ(outbox(), "dispatched 1; pending 1 queue_unavailable; dispatched 1");

  pass_time();
  EXPECT_EQ(dispatch().sent, 1);
  EXPECT_EQ(outbox(), "dispatched 1; dispatched 2; dispatched 1");
}

TEST_F(Dispatching, BackoffGrowsToAMinute) {
  upload();
  dispatcher_queue.refuses_send = [](std::string_view) { return true; };
  sql("UPDATE aid.domain_event_outbox SET dispatch_attempts = 5000");
  EXPECT_EQ(dispatch().failed, 1);
  EXPECT_EQ(dispatch().failed, 0);
  pass_time(1min);
  EXPECT_EQ(dispatch().failed, 1);
}

TEST_F(Dispatching, OneFileBehindAnotherWorkspacesTenThousandGetsTheNextFreePlace) {
  flood(workspace, 10'000);
  EXPECT_EQ(dispatch().sent, 16);
  EXPECT_TRUE(dispatch().window_is_full);
  const auto late = upload("late", new_workspace());

  const auto worker = new_worker(1);
  int earlier = 0;
  for (; status(late) == "pending" && earlier < 100; ++earlier) {
    must(worker->claim());
    worker->run_next();
    must(worker->settle());
    dispatch();
  }
  EXPECT_EQ(status(late), "clean");
  EXPECT_LE(earlier, 18);
}

TEST_F(Dispatching, WindowStaysSmallWhileAWorkspaceHasItsShareOfTheSlots) {
  flood(workspace, 200);
  const auto worker = new_worker(16);
  while (dispatch().sent > 0) {
    must(worker->claim());
  }
  EXPECT_EQ(depth("aid-scan"), 12 + 16);
}

TEST_F(Dispatching, FloodDoesNotSeepThroughWhileWorkersAreDown) {
  sql("UPDATE aid.job_kind SET window_patience = '5 seconds'");
  flood(workspace, 200);
  for (int step = 0; step < 100; ++step) {
    dispatch();
    pass_time(6s);
  }
  EXPECT_GT(depth("aid-scan"), 16);
  EXPECT_LE(depth("aid-scan"), 16 + 16);
}

TEST_F(Dispatching, WorkspacesTakeTurnsAcrossPasses) {
  for (int i = 0; i < 3; ++i) {
    flood(new_workspace(), 20);
  }
  for (int pass = 0; pass < 6; ++pass) {
    EXPECT_EQ(
        must(jobs::Dispatcher(dispatcher_database, dispatcher_queue, {.batch = 2}).run_pass()).sent,
        2);
  }
  EXPECT_EQ(sql("SELECT count(*) v FROM aid.domain_event_outbox WHERE status = 'dispatched'"
                " GROUP BY workspace_id"),
            "4; 4; 4");
}

TEST_F(Dispatching, JobsInBackoffTakeNoRoomInTheWindow) {
  flood(workspace, 40);
  EXPECT_EQ(dispatch().sent, 16);
  work();
  EXPECT_EQ(
      sql("SELECT count(*) v FROM aid.background_job WHERE status = 'queued' AND attempts = 1"),
      "16");
  EXPECT_EQ(dispatch().sent, 16);
}

TEST_F(Dispatching, LostMessagesAgeOutOfTheWindow) {
  flood(workspace, 60);
  EXPECT_EQ(dispatch().sent, 16);
  sql("DELETE FROM aid.queue_message");
  pass_time();
  while (dispatch().sent > 0) {
    work();
  }
  EXPECT_EQ(sql("SELECT count(*) v FROM aid.domain_event_outbox WHERE status = 'pending'"), "0");
}

TEST_F(Dispatching, RearmedWakeupsBypassAFullWindow) {
  const auto lost = upload();
  dispatch();
  sql("DELETE FROM aid.queue_message");
  flood(workspace, 40);
  dispatch();
  sql("UPDATE aid.job_kind SET smallest_window = 4, largest_window = 4");
  EXPECT_EQ(dispatch().sent, 0);

  db::Pool repair(database.url("aid_repair"), 1);
  const auto jobs = sql("SELECT array_agg(job_id) v FROM aid.background_job WHERE version_id = $1",
                        {lost.version});
  EXPECT_EQ(must(repair.call("rearm_wakeups", {jobs})).size(), 1);
  EXPECT_EQ(dispatch().sent, 1);
  work();
  EXPECT_EQ(status(lost), "clean");
  EXPECT_TRUE(must(repair.call("rearm_wakeups", {jobs})).empty());
}

}  // namespace
}  // namespace aid::test
