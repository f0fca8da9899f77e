#pragma once

#include <functional>
#include <map>
#include <set>

#include "contracts/blob_store.h"
#include "contracts/queue.h"
#include "contracts/scan_engine.h"
#include "db/database.h"

// Wrappers that pass everything on to the real thing until a test injects a fault.
namespace aid::test {

struct FaultyDatabase final : db::Database {
  explicit FaultyDatabase(db::Database& wrapped) : real(wrapped) {}

  Result<db::Rows> call(std::string_view command, db::Params params) override {
    if (unreachable.contains(std::string(command))) {
      return fail(Fault::kUnavailable, "database_unavailable");
    }
    if (const auto hook = before_next.extract(std::string(command))) {
      hook.mapped()();
    }
    auto rows = real.call(command, params);
    if (lose_next_reply.erase(std::string(command)) > 0) {
      return fail(Fault::kOutcomeUnknown, "database_unavailable");
    }
    return rows;
  }
  void notify(std::string_view channel) override { real.notify(channel); }

  db::Database& real;
  std::map<std::string, std::function<void()>> before_next;
  std::set<std::string> unreachable;
  std::set<std::string> lose_next_reply;
};

struct FaultyQueue final : Queue {
  explicit FaultyQueue(std::unique_ptr<Queue> wrapped) : real(std::move(wrapped)) {}

  [[nodiscard]] std::size_t sends_at_once() const override { return group_size; }

  std::vector<Result<>> send(std::string_view queue, std::span<const std::string> bodies) override {
    if (const auto during = std::exchange(during_next_send, nullptr)) {
      during();
    }
    std::vector<Result<>> results;
    for (const std::string& body : bodies) {
      const bool refused = refuses_send && refuses_send(queue);
      results.push_back(refused ? fail(Fault::kUnavailable, "queue_unavailable", "secret detail")
                                : real->send(queue, {&body, 1}).front());
    }
    return results;
  }
  Result<std::vector<Delivery>> receive(std::string_view queue, std::size_t most,
                                        Duration visibility) override {
    return real->receive(queue, most, visibility);
  }
  std::vector<Result<Receipt>> hide(std::string_view queue,
                                    std::span<const Hiding> messages) override {
    return real->hide(queue, messages);
  }
  std::vector<Result<>> remove(std::string_view queue, std::span<const Receipt> receipts) override {
    return real->remove(queue, receipts);
  }
  Result<std::uint64_t> depth(std::string_view queue) override { return real->depth(queue); }
  std::unique_ptr<Interface> watch(std::string_view queue, std::function<void()> hint) override {
    return real->watch(queue, std::move(hint));
  }

  std::unique_ptr<Queue> real;
  std::size_t group_size = real->sends_at_once();
  std::function<void()> during_next_send;
  std::function<bool(std::string_view queue)> refuses_send;
};

struct FaultyStore final : BlobStore {
  explicit FaultyStore(std::unique_ptr<BlobStore> wrapped) : real(std::move(wrapped)) {}

  Result<std::unique_ptr<BlobWriter>> create(const BlobKey& key) override {
    return real->create(key);
  }
  Result<std::unique_ptr<BlobReader>> open(const BlobKey& key) override {
    ++opens;
    return real->open(key);
  }
  std::unique_ptr<BlobListing> list() override { return real->list(); }
  Result<> remove(const ListedBlob& blob) override {
    AID_TRY(before_remove ? before_remove() : Result<>());
    return real->remove(blob);
  }
  Result<> check() override { return real->check(); }

  std::unique_ptr<BlobStore> real;
  std::function<Result<>()> before_remove;
  int opens = 0;
};

struct FaultyEngine final : ScanEngine {
  explicit FaultyEngine(std::unique_ptr<ScanEngine> wrapped) : real(std::move(wrapped)) {}

  [[nodiscard]] std::string_view name() const override { return real->name(); }
  [[nodiscard]] std::uint64_t largest_content() const override { return real->largest_content(); }
  Result<std::string> check() override { return real->check(); }
  Result<ScanReport> scan(SizedStream& content, Deadline deadline) override {
    ++scans;
    return instead ? instead(content) : real->scan(content, deadline);
  }
  void fail_with(Fault fault, std::string_view code) {
    instead = [=](ByteStream& /*content*/) { return fail(fault, code, "secret detail"); };
  }

  std::unique_ptr<ScanEngine> real;
  std::function<Result<ScanReport>(ByteStream&)> instead;
  int scans = 0;
};

}  // namespace aid::test
