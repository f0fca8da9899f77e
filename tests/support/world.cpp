#include "support/world.h"

#include "adapters/development/development_engine.h"
#include "adapters/directory/directory_store.h"
#include "adapters/postgres/postgres_queue.h"
#include "tenants/api_keys.h"

namespace aid::test {

World::World()
    : dispatcher_queue(adapters::make_postgres_queue(dispatcher_pool)),
      worker_queue(adapters::make_postgres_queue(worker_pool)),
      blobs(must(adapters::open_directory_store(blob_folder.path()))),
      engine(must(adapters::make_development_engine("test", true))) {}

void World::TearDown() {
  if (!has_tampered) {
    database.install_witness();
    EXPECT_EQ(sql("SELECT witness.violations() v"), "");
  }
}

WorkspaceId World::new_workspace() const {
  db::Pool as_operator(database.url("aid_operator"), 1);
  return must(tenants::create_workspace(as_operator, Uuid::generate().text())).workspace;
}

documents::Upload World::stage(std::string_view content, WorkspaceId owner) {
  auto blob = must(documents::IncomingBlob::begin(blobs, owner));
  must(blob.append(content));
  return {.blob = must(blob.make_durable()), .name = "a.txt", .correlation_id = "test"};
}

documents::VersionRef World::upload(std::string_view content) {
  return upload(content, workspace);
}

documents::VersionRef World::upload(std::string_view content, WorkspaceId owner) {
  const documents::Upload staged = stage(content, owner);
  return must(documents::commit_uploads(api_database, {&staged, 1})).front().version.ref;
}

std::unique_ptr<jobs::Worker> World::new_worker(std::size_t slots) {
  return std::make_unique<jobs::Worker>(worker_database, worker_queue, consumer,
                                        jobs::WorkerOptions{.slots = {slots}});
}

void World::work(jobs::Worker& worker) {
  while (must(worker.claim()).messages > 0) {
    while (worker.run_next()) {
    }
    must(worker.settle());
  }
}

void World::pass_time(Duration span) {
  sql("UPDATE aid.background_job SET not_before = not_before - $1::interval,"
      " lease_until = lease_until - $1, attempt_deadline = attempt_deadline - $1",
      {span});
  sql("UPDATE aid.domain_event_outbox SET next_attempt_at = next_attempt_at - $1::interval,"
      " claim_until = claim_until - $1, dispatched_at = dispatched_at - $1",
      {span});
  sql("UPDATE aid.queue_message SET visible_at = visible_at - $1::interval", {span});
}

void World::duplicate_wakeups() {
  sql("INSERT INTO aid.queue_message (queue_name, body)"
      " SELECT 'aid-scan', json_build_object('v', 1, 'eventId', event_id, 'eventType', event_type,"
      "   'workspaceId', workspace_id, 'backgroundJobId', job_id)"
      " FROM aid.domain_event_outbox WHERE event_type = 'document_version.scan_requested'");
}

std::string World::status(documents::VersionRef ref) {
  return sql(
      "SELECT concat_ws(' ', security_status, reason) v FROM aid.document_version"
      " WHERE version_id = $1",
      {ref.version});
}

std::string World::job(documents::VersionRef ref) {
  return sql(
      "SELECT concat_ws(' ', status, attempts, last_error) v FROM aid.background_job"
      " WHERE version_id = $1",
      {ref.version});
}

int World::depth(std::string_view queue) {
  return std::stoi(sql("SELECT count(*) v FROM aid.queue_message WHERE queue_name = $1", {queue}));
}

bool World::gate_is_open(documents::VersionRef ref) {
  return std::holds_alternative<documents::Released>(
      must(pass_gate(api_database, *blobs.real, ref)));
}

Result<documents::GateAnswer> pass_gate(db::Database& database, BlobStore& blobs,
                                        documents::VersionRef ref) {
  const documents::GateQuestion question{.ref = ref, .reader = documents::Actor()};
  AID_LET(rows, documents::ask_gate(database, {&question, 1}));
  return documents::open_content(database, blobs, question, rows.at(0));
}

}  // namespace aid::test
