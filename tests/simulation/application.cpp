#include "simulation/application.h"

#include <fmt/core.h>

#include "base/map.h"
#include "documents/content_gate.h"
#include "documents/outcome.h"
#include "metadata/edit.h"
#include "rules/rule_book.h"
#include "support/world.h"
#include "tenants/api_keys.h"
#include "tenants/workspace.h"
#include "webhooks/endpoints.h"

namespace aid::simulation {
namespace {

using documents::Commit;
using test::must;

json::Value parsed(const std::string& text) {
  return json::parse_object(text).value_or(json::Object());
}

// Past the faults.
class Direct final : public db::Database {
 public:
  explicit Direct(Network& network) : network_(network) {}

  Result<db::Rows> call(std::string_view command, db::Params params) override {
    return network_.arrive(std::string(command), params);
  }
  void notify(std::string_view /*channel*/) override {}

 private:
  Network& network_;
};

}  // namespace

Application::Application(Stage& stage, const Scanner& scanner, bool subscribes)
    : stage_(stage), api_(stage.as(db::Principal::kApi)), scanner_(scanner) {
  Direct as_operator(stage.as(db::Principal::kOperator));
  workspace =
      must(tenants::create_workspace(as_operator, WorkspaceId::generate().text())).workspace;
  if (subscribes) {
    must(as_operator.call("set_quota", {workspace, R"({"max_backlog": 6})"}));
    subscribe();
  }
}

void Application::subscribe() {
  Direct api(api_);
  const webhooks::WebhookRef webhook{.workspace = workspace, .id = webhooks::WebhookId::generate()};
  must(tenants::change_workspace(api, workspace, parsed(R"({"extract_text": true})"), {}));
  must(webhooks::write_webhook(api, {}, webhook, true, parsed(R"({"url": "https://a.example"})"),
                               {}));
  for (const std::string_view fact : {rules::kOnClean, rules::kOnText}) {
    must(rules::create_rule(
        api, workspace, rules::RuleId::generate(),
        parsed(fmt::format(
            R"({{"name": "r", "on": "{0}", "steps": [{{"add_tag": "{0}"}}, {{"send_webhook": "{1}"}}]}})",
            fact, webhook.id.text())),
        {}));
  }
}

void Application::step() {
  Simulator& simulator = Simulator::current();
  const std::uint64_t choice = simulator.below(10);
  if (choice < 3) {
    stage_upload();
  } else if (choice < 6 || acknowledged.empty()) {
    commit_uploads();
  } else if (choice < 8) {
    download(documents::Version(simulator.any_of(acknowledged)), false);
  } else {
    edit_or_delete(documents::Version(simulator.any_of(acknowledged)));
  }
}

void Application::stage_upload() {
  constexpr auto kMarks =
      std::to_array({"fine", "fine", "fine", "fine", "LATENT", "LATENT", "BAD", "DEADLY"});
  Simulator& simulator = Simulator::current();
  documents::Upload upload{
      .name = "a.txt", .correlation_id = "simulated", .is_bulk = simulator.below(5) == 0};
  std::string bytes =
      fmt::format("File {} of {} is {}.", ++uploads_, workspace.text(), simulator.any_of(kMarks));
  if (!unanswered_.empty()) {
    std::tie(upload.idempotency_key, bytes) = *unanswered_.begin();
  } else if (!acknowledged.empty() && simulator.below(3) == 0) {
    upload.parent = simulator.any_of(acknowledged).document;
  } else {
    upload.idempotency_key = std::to_string(uploads_);
  }
  auto blob = must(documents::IncomingBlob::begin(stage_.store, workspace));
  must(blob.append(bytes));
  if (const auto stored = blob.make_durable()) {
    upload.blob = *stored;
    staged_.push_back({std::move(blob), upload});
  }
  // As a client does that has not heard back in time.
  if (upload.idempotency_key && unanswered_.erase(*upload.idempotency_key) == 0 &&
      simulator.below(4) == 0) {
    unanswered_[*upload.idempotency_key] = bytes;
  }
}

void Application::commit_uploads() {
  std::vector<Staged> batch = std::exchange(staged_, {});
  const auto commits = documents::commit_uploads(api_, map(batch, &Staged::upload));
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const documents::Upload& upload = batch[i].upload;
    if (commits && (*commits)[i].outcome == Commit::Outcome::kCreated) {
      acknowledged.push_back((*commits)[i].version);
      Simulator::require(!upload.idempotency_key ||
                             by_key_.emplace(*upload.idempotency_key, upload.version).second,
                         "one idempotency key has made two versions");
    } else if (documents::leaves_blob_unused(commits ? Result<Commit>((*commits)[i])
                                                     : std::unexpected(commits.error()))) {
      batch[i].blob.retract();
    }
  }
}

void Application::download(const documents::Version& version, bool must_answer) {
  const bool was_deleted = deleted_.contains(version.document);
  auto answer = test::pass_gate(api_, stage_.store, version.ref);
  if (!answer) {
    Simulator::require(!must_answer || answer.error().code == "blob_altered",
                       "a released blob is gone");
  } else if (const auto* released = std::get_if<documents::Released>(&*answer)) {
    const std::string bytes = must(test::read_all(*released->content));
    Simulator::current().reach("the gate opens");
    Simulator::require(!was_deleted, "the gate is open after a deletion");
    Simulator::require(sha256(bytes).hex() == version.sha256,
                       "the gate serves other bytes than the uploaded ones");
    Simulator::require(scanner_.passed.contains(bytes),
                       "the gate serves bytes that no scanner has passed");
  } else if (std::holds_alternative<documents::NoSuchVersion>(*answer)) {
    Simulator::require(maybe_deleted_.contains(version.document), "an acknowledged upload is lost");
  }
}

void Application::edit_or_delete(const documents::Version& version) {
  Simulator& simulator = Simulator::current();
  if (simulator.below(3) > 0) {
    std::ignore = metadata::edit_document(api_, workspace, version.document,
                                          {{"name", std::to_string(simulator.below(1000))}},
                                          std::nullopt, {});
    return;
  }
  maybe_deleted_.insert(version.document);
  if (documents::outcome_of(
          api_.call("delete_document", {workspace, version.document, std::nullopt, "simulated"}))) {
    deleted_.insert(version.document);
  }
}

void Application::check_end(const Endpoints& endpoints) {
  for (const documents::Version& version : acknowledged) {
    download(version, true);
  }
  for (const db::Row& row :
       stage_.inspect("SELECT fact_id FROM aid.background_job"
                      " WHERE workspace_id = $1 AND kind = 'webhook' AND status = 'succeeded'",
                      {workspace})) {
    const auto post = endpoints.received.find(row.text("fact_id"));
    Simulator::require(
        post != endpoints.received.end() && post->second.body.contains(workspace.text()),
        "an event counts as delivered, and has not arrived");
  }
  const auto unserved = stage_.inspect(
      "SELECT FROM aid.fact JOIN aid.subscription AS wanted USING (workspace_id, fact_type)"
      " WHERE workspace_id = $1 AND 1 <> (SELECT count(*) FROM aid.background_job AS job"
      "   WHERE job.fact_id = fact.fact_id AND job.kind = wanted.kind AND NOT is_repeat)",
      {workspace});
  Simulator::require(unserved.empty(), "a subscriber has not got exactly one job for a fact");
}

}  // namespace aid::simulation
