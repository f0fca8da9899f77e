#include <thread>

#include "documents/catalog.h"
#include "support/world.h"

namespace aid::test {
namespace {

using Uploading = World;
using enum documents::Commit::Outcome;

TEST_F(Uploading, DocumentVersionJobAndOutboxRowShareOneTransaction) {
  upload();
  EXPECT_EQ(sql("SELECT count(DISTINCT xmin::text) || ' of ' || count(*) v FROM ("
                " SELECT xmin FROM aid.document UNION ALL SELECT xmin FROM aid.document_version"
                " UNION ALL SELECT xmin FROM aid.background_job"
                " UNION ALL SELECT xmin FROM aid.domain_event_outbox) AS written"),
            "1 of 4");
}

TEST_F(Uploading, LostReplyIsResolvedWithoutASecondVersion) {
  api_database.lose_next_reply = {"commit_uploads"};
  const auto version = upload();
  EXPECT_EQ(sql("SELECT version_id v FROM aid.background_job"), version.version.text());
}

TEST_F(Uploading, EachUploadOfABatchGetsItsOwnOutcome) {
  const WorkspaceId other = new_workspace();
  const DocumentId existing =
      must(documents::read_version(api_database, upload())).value_or(documents::Version()).document;
  std::vector<documents::Upload> batch;
  const auto add = [&](std::string_view content, WorkspaceId owner, std::optional<std::string> key,
                       std::optional<DocumentId> parent = {}) {
    batch.push_back(stage(content, owner));
    batch.back().idempotency_key = std::move(key);
    batch.back().parent = parent;
  };
  add("a", other, "key");
  add("a", workspace, "key");
  add("a", workspace, "key");
  add("b", workspace, "key");
  add("c", other, "unspent", existing);
  add("d", workspace, {}, existing);
  add("e", workspace, {}, existing);

  const auto commits = must(documents::commit_uploads(api_database, batch));
  std::vector<documents::Commit::Outcome> outcomes(commits.size());
  std::ranges::transform(commits, outcomes.begin(), &documents::Commit::outcome);
  EXPECT_EQ(outcomes,
            std::vector({kCreated, kCreated, kReplayed, kRefused, kRefused, kCreated, kCreated}));
  EXPECT_EQ(commits[3].refusal, "key_reused");
  EXPECT_EQ(commits[4].refusal, "no_such_document");
  EXPECT_EQ(commits[2].version.ref, commits[1].version.ref);
  EXPECT_EQ(commits[5].version.number, 2);
  EXPECT_EQ(commits[6].version.number, 3);
  EXPECT_EQ(sql("SELECT count(*) v FROM aid.background_job"), "5");
  EXPECT_EQ(sql("SELECT count(*) v FROM aid.idempotency_key"), "2");
}

TEST_F(Uploading, ConcurrentCommitsNumberVersionsInTurn) {
  const DocumentId document =
      must(documents::read_version(api_database, upload())).value_or(documents::Version()).document;
  std::vector<std::jthread> clients(4);
  for (std::jthread& client : clients) {
    client = std::jthread([&] {
      for (int i = 0; i < 10; ++i) {
        documents::Upload staged = stage("next", workspace);
        staged.parent = document;
        EXPECT_EQ(code_of(documents::commit_uploads(api_pool, {&staged, 1})), "ok");
      }
    });
  }
  clients.clear();
  EXPECT_EQ(sql("SELECT max(version_number) v FROM aid.document_version"), "41");
  EXPECT_EQ(sql("SELECT revision v FROM aid.document"), "41");
}

TEST_F(Uploading, RefusedRepeatKeepsTheBlobForAFirstTryThatMayLandLate) {
  sql("SELECT aid.set_quota('" + workspace.text() + R"(', '{"max_backlog": 1}') IS NULL v)");
  upload();
  const std::vector uploads{stage("late", workspace)};
  const auto commit = [&] { return must(documents::commit_uploads(api_database, uploads)).at(0); };
  EXPECT_TRUE(documents::leaves_blob_unused(commit()));

  api_database.lose_next_reply = {"commit_uploads"};
  const documents::Commit repeated = commit();
  EXPECT_EQ(repeated.outcome, documents::Commit::Outcome::kInDoubt);
  EXPECT_FALSE(documents::leaves_blob_unused(repeated));
}

}  // namespace
}  // namespace aid::test
