#include "support/world.h"

namespace aid::test {
namespace {

using namespace std::chrono_literals;

class Budget : public World {
 public:
  Budget() { sql("UPDATE aid.job_kind SET max_attempts = 3"); }

  // A worker that scans whatever it can claim, and dies before it reports.
  void crash_while_scanning() {
    const auto doomed = new_worker();
    // A suspect takes a second pass: the first finds out that it must run alone.
    must(doomed->claim());
    must(doomed->claim());
    while (doomed->run_next()) {
    }
  }

  std::string incidents() {
    return sql(
        "SELECT concat_ws(' ', status, dispatch_attempts) v FROM aid.domain_event_outbox"
        " WHERE event_type = 'background_job.needs_attention'");
  }
};

TEST_F(Budget, CrashingFileStopsAtTheCeilingWithoutOpeningItsBlobAgain) {
  const auto version = upload();
  dispatch();
  for (int delivery = 0; delivery < 6; ++delivery) {
    crash_while_scanning();
    pass_time();
    duplicate_wakeups();
  }
  EXPECT_EQ(engine.scans, 3);
  EXPECT_EQ(blobs.opens, 3);
  EXPECT_EQ(job(version), "needs_attention 3 worker_lost");
  EXPECT_EQ(status(version), "failed worker_lost");
  EXPECT_FALSE(gate_is_open(version));
  EXPECT_EQ(incidents(), "pending 0");
  EXPECT_EQ(sql("SELECT fact_type v FROM aid.fact"), "document_version.failed");
}

TEST_F(Budget, DuplicateBacksOffFromTheFinalAttemptsLiveLease) {
  const auto version = upload();
  sql("UPDATE aid.background_job SET attempts = 2");
  dispatch();
  const auto owner = new_worker();
  EXPECT_EQ(must(owner->claim()).granted, 1);

  duplicate_wakeups();
  work();
  EXPECT_EQ(job(version), "running 3");
  EXPECT_EQ(depth("aid-scan"), 2);

  owner->run_next();
  must(owner->settle());
  EXPECT_EQ(status(version), "clean");
  EXPECT_EQ(incidents(), "");
}

TEST_F(Budget, QueuedRowAtItsBudgetIsExhaustedFromPending) {
  const auto version = upload();
  sql("UPDATE aid.background_job SET attempts = 3");
  dispatch();
  work();
  EXPECT_EQ(blobs.opens, 0);
  EXPECT_EQ(status(version), "failed attempts_exhausted");
  EXPECT_EQ(depth("aid-scan"), 0);
}

TEST_F(Budget, ScannerOutageEndsInOneIncidentThatAPoisonQueueOutageCannotUndo) {
  const auto version = upload();
  EXPECT_EQ(status(version), "pending");
  dispatch();
  engine.fail_with(Fault::kUnavailable, "scanner_unavailable");
  work();
  EXPECT_EQ(job(version), "queued 1 scanner_unavailable");
  EXPECT_EQ(status(version), "scanning");

  // A fresh message neither skips the backoff nor resets the count.
  duplicate_wakeups();
  work();
  EXPECT_EQ(job(version), "queued 1 scanner_unavailable");
  for (int retry = 0; retry < 4; ++retry) {
    pass_time();
    work();
  }
  EXPECT_EQ(engine.scans, 3);
  EXPECT_EQ(depth("aid-scan"), 0);

  dispatcher_queue.refuses_send = [](std::string_view queue) { return queue == kPoisonQueue; };
  EXPECT_EQ(dispatch().failed, 1);
  EXPECT_EQ(incidents(), "pending 1");
  EXPECT_EQ(job(version), "needs_attention 3 scanner_unavailable");
  EXPECT_EQ(status(version), "failed scanner_unavailable");

  dispatcher_queue.refuses_send = nullptr;
  pass_time();
  dispatch();
  EXPECT_EQ(incidents(), "dispatched 2");
  EXPECT_EQ(sql("SELECT body::json ->> 'eventId' v FROM aid.queue_message WHERE queue_name = "
                "'aid-poison'"),
            sql("SELECT event_id v FROM aid.domain_event_outbox WHERE bypasses_window"));
  EXPECT_FALSE(gate_is_open(version));
}

TEST_F(Budget, BackoffDoubles) {
  upload();
  dispatch();
  engine.fail_with(Fault::kUnavailable, "scanner_unavailable");
  for (const auto* delay : {"00:00:05", "00:00:10"}) {
    work();
    EXPECT_EQ(sql("SELECT not_before - updated_at v FROM aid.background_job"), delay);
    pass_time();
  }
}

TEST_F(Budget, TimeoutsEndAsTimedOut) {
  const auto version = upload();
  dispatch();
  engine.fail_with(Fault::kTimeout, "scanner_timeout");
  for (int attempt = 0; attempt < 3; ++attempt) {
    work();
    pass_time();
  }
  EXPECT_EQ(status(version), "timed_out scanner_timeout");
}

TEST_F(Budget, KindWithoutIncidentsExhaustsQuietly) {
  sql("UPDATE aid.job_kind SET raises_incident = false, max_attempts = 1");
  const auto version = upload();
  dispatch();
  engine.fail_with(Fault::kUnavailable, "scanner_unavailable");
  work();
  EXPECT_EQ(job(version), "needs_attention 1 scanner_unavailable");
  EXPECT_EQ(incidents(), "");
}

TEST_F(Budget, SuspectRunsAloneOnceTheWorkerHasDrained) {
  const auto suspect = upload();
  dispatch();
  crash_while_scanning();
  pass_time();
  const auto neighbour = upload();
  dispatch();

  const auto worker = new_worker();
  EXPECT_EQ(must(worker->claim()).granted, 1);
  const auto newcomer = upload();
  dispatch();
  EXPECT_EQ(must(worker->claim()).granted, 0);
  worker->run_next();
  EXPECT_EQ(must(worker->claim()).granted, 0) << "a crash now would lose the unreported verdict";
  must(worker->settle());
  EXPECT_EQ(status(neighbour), "clean");

  EXPECT_EQ(must(worker->claim()).granted, 1);
  EXPECT_EQ(job(suspect), "running 2 worker_lost");
  EXPECT_EQ(must(worker->claim()).granted, 0);
  EXPECT_EQ(job(newcomer), "queued 0");

  worker->run_next();
  work(*worker);
  EXPECT_EQ(status(suspect), "clean");
  EXPECT_EQ(status(newcomer), "clean");
}

TEST_F(Budget, JobWhoseEngineDiedRunsAloneFromThenOn) {
  const auto version = upload();
  dispatch();
  engine.fail_with(Fault::kCrashed, "scanner_crashed");
  work();
  pass_time();
  const auto worker = new_worker();
  EXPECT_EQ(must(worker->claim()).granted, 0);
  EXPECT_EQ(must(worker->claim()).granted, 1);
  EXPECT_EQ(job(version), "running 2 scanner_crashed");
}

}  // namespace
}  // namespace aid::test
