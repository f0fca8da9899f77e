#pragma once

#include <gtest/gtest.h>

#include "consumers/scan/scan_consumer.h"
#include "documents/content_gate.h"
#include "documents/upload.h"
#include "jobs/dispatcher.h"
#include "jobs/worker.h"
#include "support/cluster.h"
#include "support/faults.h"
#include "support/helpers.h"

namespace aid::test {

// The real upload, dispatcher and worker code, each under its own login, stepped by the test.
class World : public ::testing::Test {
 public:
  World();

  [[nodiscard]] WorkspaceId new_workspace() const;
  [[nodiscard]] documents::Upload stage(std::string_view content, WorkspaceId owner);
  documents::VersionRef upload(std::string_view content = "harmless");
  documents::VersionRef upload(std::string_view content, WorkspaceId owner);

  // Destroying a worker with attempts under way is a hard crash: nothing is reported.
  [[nodiscard]] std::unique_ptr<jobs::Worker> new_worker(std::size_t slots = 8);
  jobs::DispatchCounts dispatch() { return must(dispatcher.run_pass()); }
  // Claims, runs and settles until the worker finds no more messages.
  static void work(jobs::Worker& worker);
  void work() { work(*new_worker()); }
  // Moves every stored time into the past, instead of waiting for leases and backoffs.
  void pass_time(Duration span = std::chrono::minutes(2));
  // Another physical copy of every wake-up that was ever sent.
  void duplicate_wakeups();

  std::string sql(const std::string& statement, db::Params params = {}) {
    return database.sql(statement, params);
  }
  // "STATUS" or "STATUS REASON".
  [[nodiscard]] std::string status(documents::VersionRef ref);
  // "STATUS ATTEMPTS" or "STATUS ATTEMPTS LAST_ERROR".
  [[nodiscard]] std::string job(documents::VersionRef ref);
  [[nodiscard]] int depth(std::string_view queue);
  [[nodiscard]] bool gate_is_open(documents::VersionRef ref);

  bool has_tampered = false;
  TestDatabase database;
  TemporaryFolder blob_folder;
  db::Pool api_pool{database.url("aid_api"), 4};
  db::Pool dispatcher_pool{database.url("aid_dispatcher"), 1};
  db::Pool worker_pool{database.url("aid_scan_worker"), 1};
  FaultyDatabase api_database{api_pool};
  FaultyDatabase dispatcher_database{dispatcher_pool};
  FaultyDatabase worker_database{worker_pool};
  FaultyQueue dispatcher_queue;
  FaultyQueue worker_queue;
  FaultyStore blobs;
  FaultyEngine engine;
  std::unique_ptr<scan::Inspector> inspector =
      must(scan::Inspector::start({.scratch_dir = blob_folder.path(), .most_members = 100}));
  scan::ScanConsumer consumer{"scan", blobs, *inspector, engine};
  jobs::Dispatcher dispatcher{dispatcher_database, dispatcher_queue, {}};
  WorkspaceId workspace = new_workspace();

 protected:
  // The checker has the last word, unless the test has tampered with rows.
  void TearDown() override;
};

// As a download does.
Result<documents::GateAnswer> pass_gate(db::Database& database, BlobStore& blobs,
                                        documents::VersionRef ref);

}  // namespace aid::test
