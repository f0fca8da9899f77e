// What every Queue must do. An adapter joins by adding its rig at the end.
#include <gtest/gtest.h>

#include <future>
#include <set>

#include "adapters/postgres/postgres_queue.h"
#include "service/wiring.h"
#include "support/clouds.h"
#include "support/cluster.h"
#include "support/helpers.h"

namespace aid::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kQueue = "aid-scan";

// Empty queues, as the dispatcher's, the scan worker's and the reconciler's credentials reach them.
struct QueueRig : Interface {
  std::unique_ptr<Queue> sender;
  std::unique_ptr<Queue> receiver;
  std::unique_ptr<Queue> observer;
};

class QueueContract : public ::testing::TestWithParam<std::unique_ptr<QueueRig> (*)()> {
 public:
  void send(const std::vector<std::string>& bodies, std::string_view queue = kQueue) const {
    const auto results = rig->sender->send(queue, bodies);
    ASSERT_EQ(results.size(), bodies.size());
    std::ranges::for_each(results, must<void>);
  }
  [[nodiscard]] std::vector<Delivery> receive(Duration visibility = 1h,
                                              std::size_t most = 32) const {
    return must(rig->receiver->receive(kQueue, most, visibility));
  }
  [[nodiscard]] Delivery await_delivery() const {
    for (const auto deadline = Deadline::after(30s); !deadline.passed();
         std::this_thread::sleep_for(20ms)) {
      if (auto deliveries = receive(1h, 1); !deliveries.empty()) {
        return deliveries.front();
      }
    }
    throw std::runtime_error("no message came");
  }
  [[nodiscard]] Result<Receipt> hide(const Receipt& receipt, Duration delay) const {
    return rig->receiver->hide(kQueue, std::vector<Hiding>{{.receipt = receipt, .delay = delay}})
        .at(0);
  }
  [[nodiscard]] Result<> remove(const Receipt& receipt) const {
    return rig->receiver->remove(kQueue, {&receipt, 1}).at(0);
  }

  std::unique_ptr<QueueRig> rig = GetParam()();
};

TEST_P(QueueContract, BodiesArriveUnchanged) {
  const std::vector<std::string> bodies{R"({"a": "\"'\\"})", "<a>&amp;</a>", "汉堡 {,}", "NULL",
                                        std::string(40'000, 'x')};
  send(bodies);
  std::multiset<std::string> received;
  while (received.size() < bodies.size()) {
    received.insert(await_delivery().body);
  }
  EXPECT_EQ(received, std::multiset(bodies.begin(), bodies.end()));
}

TEST_P(QueueContract, ReceivesNoMoreThanAskedAndHidesWhatItGave) {
  send({"a", "b", "c"});
  EXPECT_EQ(receive(1h, 2).size(), 2);
  EXPECT_EQ(receive().size(), 1);
  EXPECT_TRUE(receive().empty());
}

TEST_P(QueueContract, UndeletedMessageComesAgainAndOutdatesItsReceipt) {
  send({"a"});
  const Delivery first = receive(1s).at(0);
  const Delivery second = await_delivery();
  EXPECT_EQ(second.dequeue_count, first.dequeue_count + 1);
  EXPECT_EQ(code_of(remove(first.receipt)), "stale_receipt");
  EXPECT_EQ(code_of(hide(first.receipt, 0s)), "stale_receipt");
  EXPECT_EQ(code_of(remove(second.receipt)), "ok");
  EXPECT_EQ(code_of(hide(second.receipt, 0s)), "stale_receipt");
}

TEST_P(QueueContract, HidingSetsVisibilityAndReplacesTheReceipt) {
  send({"a"});
  const Receipt first = await_delivery().receipt;
  const Receipt second = must(hide(first, 1h));
  EXPECT_TRUE(receive().empty());
  EXPECT_EQ(code_of(remove(first)), "stale_receipt");
  must(hide(second, 0s));
  EXPECT_EQ(await_delivery().body, "a");
}

TEST_P(QueueContract, BatchAnswersForEachReceipt) {
  send({"a", "b"});
  const std::vector receipts{await_delivery().receipt, await_delivery().receipt};
  must(remove(receipts[0]));
  const auto results = rig->receiver->remove(kQueue, receipts);
  EXPECT_EQ(code_of(results.at(0)), "stale_receipt");
  EXPECT_EQ(code_of(results.at(1)), "ok");
  EXPECT_TRUE(rig->receiver->remove(kQueue, {}).empty());
  EXPECT_TRUE(rig->receiver->hide(kQueue, {}).empty());
}

TEST_P(QueueContract, QueuesAreSeparate) {
  send({"a"}, kPoisonQueue);
  EXPECT_TRUE(receive().empty());
}

TEST_P(QueueContract, ConcurrentReceiversShareNoMessage) {
  send(std::vector<std::string>(200, "a"));
  const auto drain = [&] {
    std::size_t count = 0;
    while (const std::size_t more = receive(1h, 3).size()) {
      count += more;
    }
    return count;
  };
  auto rival = std::async(std::launch::async, drain);
  const std::size_t own = drain();
  EXPECT_EQ(own + rival.get(), 200);
}

TEST_P(QueueContract, DepthCountsHiddenMessagesAndNoOtherQueues) {
  send({"a", "b", "c"});
  send({"d"}, kPoisonQueue);
  const Delivery hidden = await_delivery();
  EXPECT_EQ(must(rig->observer->depth(kQueue)), 3);
  must(remove(hidden.receipt));
  EXPECT_EQ(must(rig->observer->depth(kQueue)), 2);
}

struct PostgresRig final : QueueRig {
  PostgresRig() {
    sender = adapters::make_postgres_queue(as_dispatcher);
    receiver = adapters::make_postgres_queue(as_worker);
    observer = adapters::make_postgres_queue(as_reporter);
  }

  TestDatabase database;
  db::Pool as_dispatcher{database.url("aid_dispatcher"), 1};
  db::Pool as_worker{database.url("aid_scan_worker"), 2};
  db::Pool as_reporter{database.url("aid_reporter"), 1};
};

INSTANTIATE_TEST_SUITE_P(Postgres, QueueContract,
                         ::testing::Values(+[]() -> std::unique_ptr<QueueRig> {
                           return std::make_unique<PostgresRig>();
                         }));

std::unique_ptr<QueueRig> azure_queue_rig() {
  const Settings settings = azurite_settings();
  must(service::provision_queues(settings));
  db::Pool unused("", 0);
  auto rig = std::make_unique<QueueRig>();
  for (auto* queue : {&rig->sender, &rig->receiver, &rig->observer}) {
    *queue = must(service::make_queue(settings, unused));
  }
  return rig;
}

INSTANTIATE_TEST_SUITE_P(Azure, QueueContract, ::testing::Values(azure_queue_rig));

}  // namespace
}  // namespace aid::test
