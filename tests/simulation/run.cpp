#include "simulation/run.h"

#include <fmt/core.h>

#include <deque>

#include "consumers/automation/automation_consumer.h"
#include "consumers/erasure/erasure_consumer.h"
#include "consumers/scan/scan_consumer.h"
#include "consumers/webhook/webhook_consumer.h"
#include "jobs/dispatcher.h"
#include "jobs/worker.h"
#include "reconcile/job_checks.h"
#include "reconcile/orphans.h"
#include "simulation/application.h"
#include "simulation/queue.h"

namespace aid::simulation {
namespace {

using namespace std::chrono_literals;
using enum db::Principal::Duty;

constexpr int kSteps = 400;
constexpr int kMostRoundsToEnd = 400;
// As reset.sql sets it.
constexpr int kBudget = 3;
constexpr Duration kGrace = 60s;

// Counts the attempts that really start, whatever the database thinks.
class Counted final : public jobs::Consumer {
 public:
  explicit Counted(jobs::Consumer& real) : real_(real) {}

  [[nodiscard]] std::string_view kind() const override { return real_.kind(); }
  Result<> check() override { return real_.check(); }

  Result<std::string> run(const jobs::Grant& grant) override {
    Simulator::require(tokens_[grant.job].insert(grant.token).second, "one grant has run twice");
    Simulator::require(tokens_[grant.job].size() <= kBudget,
                       "a job has started more often than its budget allows");
    // Whether a real child process beats a deadline is not the seed's to decide.
    const auto on_stall = std::exchange(Simulator::current().on_stall, nullptr);
    auto result = grant.deadline.remaining() < 1s ? fail(Fault::kTimeout, "attempt_timeout")
                                                  : real_.run(grant);
    Simulator::current().on_stall = on_stall;
    return result;
  }

 private:
  jobs::Consumer& real_;
  std::map<JobId, std::set<LeaseToken>> tokens_;
};

struct Actor {
  std::string name;
  // How likely it is to go next.
  std::function<std::uint64_t()> weight;
  std::function<void()> step;
  bool is_in_a_step = false;
};

struct WorkerProcess {
  Network& network;
  Counted& consumer;
  std::unique_ptr<jobs::Worker> worker;
};

class Run : Pinned {
 public:
  Run(Stage& stage, Simulator& simulator) : stage_(stage), simulator_(simulator) {
    for (Application* application : {&subscriber_, &plain_}) {
      add("application", 5, [application] { application->step(); });
    }
    for (int i = 0; i < 2; ++i) {
      add("dispatcher", 5, [this] { dispatch(); });
    }
    add_workers(scans_, 2);
    add_workers(rechecks_, 1);
    add_workers(*stage.text_consumer, 1);
    add_workers(automation_, 2);
    add_workers(webhooks_, 2);
    add_workers(erasure_, 1);
    add("reconciler", 2, [this] { repair(); });
    add("orphan deleter", 1, [this] { delete_orphans(); });
    add("operator", 2, [this] { operate(); });
    add("mischief", 2, [this] { make_mischief(); });
    add("network", 3, [this] { simulator_.land_one(); });
    add("time", 4, [this] { simulator_.pass(simulator_.below(4) == 0 ? 45s : 3s); });
  }

  void under_faults() {
    simulator_.on_stall = [this] {
      simulator_.pass(simulator_.below(3) == 0 ? 45s : 0s);
      for (std::uint64_t left = simulator_.below(6); left > 0; --left) {
        take_step();
      }
    };
    while (steps_ < kSteps) {
      take_step();
    }
    simulator_.on_stall = nullptr;
  }

  void to_the_end() {
    simulator_.stop_faults();
    while (simulator_.land_one()) {
      check();
    }
    for (int round = 0;; ++round) {
      const db::Rows left = stage_.inspect("TABLE witness.unfinished");
      if (left.empty()) {
        break;
      }
      Simulator::require(round < kMostRoundsToEnd, "it never ends: " + left[0].text("violation"));
      if (!work_without_faults()) {
        simulator_.pass(kGrace / 2);
        repair();
      }
      check();
    }
    for (Application* application : {&subscriber_, &plain_}) {
      application->check_end(endpoints_);
    }
    check_store();
    simulator_.note(stage_
                        .inspect("SELECT md5(string_agg(job::text, '' ORDER BY job_id)) AS jobs"
                                 " FROM aid.background_job AS job")[0]
                        .text("jobs"));
  }

 private:
  void add(std::string name, std::uint64_t weight, std::function<void()> step) {
    actors_.push_back({std::move(name), [weight] { return weight; }, std::move(step)});
  }

  void add_workers(jobs::Consumer& consumer, int count) {
    Counted& counted = consumers_.emplace_back(consumer);
    for (int i = 0; i < count; ++i) {
      WorkerProcess& process = workers_.emplace_back(stage_.as_worker(consumer.kind()), counted);
      restart(process);
      actors_.push_back({fmt::format("{} worker {}", consumer.kind(), i),
                         [this, &process] { return has_work(process) ? 8 : 0; },
                         [this, &process] { step_worker(process); }});
    }
  }

  void restart(WorkerProcess& process) {
    process.worker = std::make_unique<jobs::Worker>(process.network, queue_, process.consumer,
                                                    jobs::WorkerOptions{.slots = {3}});
  }

  [[nodiscard]] bool has_work(const WorkerProcess& process) const {
    return !process.worker->is_idle() || process.worker->has_unresolved_claims() ||
           queue_.shows_any(queue_of_kind(process.consumer.kind()));
  }

  void take_step() {
    std::vector<Actor*> lots;
    for (Actor& actor : actors_) {
      lots.insert(lots.end(), actor.is_in_a_step ? 0 : actor.weight(), &actor);
    }
    Actor& actor = *simulator_.any_of(lots);
    simulator_.note(fmt::format("{} at {}: {}", ++steps_, simulator_.time().count(), actor.name));
    actor.is_in_a_step = true;
    actor.step();
    actor.is_in_a_step = false;
    check();
  }

  void step_worker(WorkerProcess& process) {
    jobs::Worker& worker = *process.worker;
    const std::uint64_t choice = worker.is_idle() ? 0 : simulator_.below(10);
    if (simulator_.strikes("a worker dies")) {
      restart(process);
    } else if (choice < 2) {
      std::ignore = worker.claim();
    } else if (choice < 3) {
      std::ignore = worker.renew();
    } else if (choice >= 7 || !worker.run_next()) {
      std::ignore = worker.settle();
    }
  }

  std::size_t dispatch() {
    const auto counts = jobs::Dispatcher(stage_.as(kDispatcher), queue_, {}).run_pass();
    return counts ? counts->sent : 0;
  }

  // Whether anything moved.
  bool work_without_faults() {
    std::size_t moved = dispatch();
    for (WorkerProcess& process : workers_) {
      moved += test::must(process.worker->claim()).messages;
      while (process.worker->run_next()) {
        ++moved;
      }
      test::must(process.worker->settle());
    }
    return moved > 0;
  }

  void repair() {
    if (const auto flow = reconcile::measure_flow(stage_.as(kRepair), queue_)) {
      std::ignore = reconcile::rearm_lost_wakeups(stage_.as(kRepair), *flow, kGrace);
    }
  }

  // With no grace at all, so that only the database stands between it and a slow upload.
  void delete_orphans() {
    Network& network = stage_.as(kOrphanDeleter);
    std::uint64_t deleted = 0;
    std::ignore = reconcile::delete_orphans(network, stage_.store,
                                            reconcile::take_inventory(network, &stage_.store, {}),
                                            {}, true, deleted);
  }

  void operate() {
    Network& network = stage_.as(kOperator);
    const std::uint64_t choice = simulator_.below(4);
    if (choice == 0) {
      scanner_.knows_latent = !scanner_.knows_latent;
      if (const auto sweep = network.call(
              "begin_sweep", {"all", std::nullopt, std::nullopt, std::nullopt, "infinity"})) {
        std::ignore = network.call("advance_sweep", {sweep->at(0).text("sweep_id"), 4});
      }
    } else if (choice == 1) {
      std::ignore = network.call("retry_jobs", {std::nullopt, 2});
    } else {
      std::ignore =
          network.call("rescan_versions",
                       {stage_
                            .inspect("SELECT ARRAY(SELECT version_id FROM aid.document_version "
                                     "ORDER BY md5($1 || version_id) LIMIT 3) AS ids",
                                     {simulator_.below(1000)})[0]
                            .text("ids")});
    }
  }

  void make_mischief() {
    if (!stage_.store.blobs.empty() && simulator_.strikes("a blob is altered")) {
      stage_.store.alter(
          std::next(stage_.store.blobs.begin(),
                    static_cast<std::ptrdiff_t>(simulator_.below(stage_.store.blobs.size())))
              ->first);
    }
    if (queue_.history.empty()) {
      return;
    }
    const auto [queue, body] = simulator_.any_of(queue_.history);
    auto wakeup = test::must(jobs::decode_wakeup(body));
    if (simulator_.below(3) == 0) {
      wakeup.workspace =
          wakeup.workspace == plain_.workspace ? subscriber_.workspace : plain_.workspace;
    }
    queue_.put(simulator_.below(4) == 0 ? simulator_.any_of(queue_.history).first : queue,
               jobs::encode(wakeup));
  }

  void check() {
    for (const db::Row& row : stage_.inspect("SELECT * FROM witness.violations()")) {
      Simulator::require(false, row.text("violation"));
    }
    check_store();
  }

  void check_store() {
    for (const db::Row& row : stage_.inspect("SELECT * FROM aid.blob WHERE NOT is_condemned")) {
      const bool is_there = stage_.store.blobs.contains(BlobKey{
          .workspace = row.id<WorkspaceId>("workspace_id"), .blob = row.id<BlobId>("blob_id")}
                                                            .text());
      Simulator::require(is_there || !row.is_null("deleted_at"), "the bytes of a version are gone");
      Simulator::require(!is_there || row.text("erasure") != "done",
                         "the bytes of an erased version are there");
    }
  }

  Stage& stage_;
  Simulator& simulator_;
  UnreliableQueue queue_;
  Scanner scanner_;
  Endpoints endpoints_;
  Application subscriber_{stage_, scanner_, true};
  Application plain_{stage_, scanner_, false};

  scan::ScanConsumer scans_{"scan", stage_.store, *stage_.inspector, scanner_};
  scan::ScanConsumer rechecks_{"recheck", stage_.store, *stage_.inspector, scanner_};
  automation::AutomationConsumer automation_{stage_.as_worker("automation")};
  webhooks::WebhookConsumer webhooks_{stage_.as_worker("webhook"), endpoints_, {}, 15s};
  erasure::ErasureConsumer erasure_{stage_.as_worker("erasure"), stage_.store};
  std::deque<Counted> consumers_;
  std::deque<WorkerProcess> workers_;
  std::vector<Actor> actors_;
  int steps_ = 0;
};

}  // namespace

void run(Stage& stage, Simulator& simulator) {
  Run one(stage, simulator);
  one.under_faults();
  one.to_the_end();
}

}  // namespace aid::simulation
