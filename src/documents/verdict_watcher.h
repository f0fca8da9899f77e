#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include "documents/catalog.h"
#include "threads/loop.h"

namespace aid::documents {

// Waits for verdicts on behalf of any number of clients, with one thread and one query for all.
// Callable from any thread.
class VerdictWatcher {
 public:
  using Ticket = std::uint64_t;
  // Gets the version with its verdict or, if the wait ends first, as it stands. Must not block.
  using Done = std::function<void(const Version&)>;

  explicit VerdictWatcher(db::Database& database);

  Ticket watch(Version current, Deadline deadline, Done done);
  // Ends one wait early. Harmless if it has ended.
  void cut_short(Ticket ticket);
  // Ends every wait, and each later one at once.
  void cut_all_short();

  // Says that some version may have got its verdict.
  void wake() { loop_.wake(); }
  void stop() { loop_.stop(); }

 private:
  struct Waiter {
    Version version;
    Deadline deadline;
    Done done;
  };

  Duration run_pass();

  db::Database& database_;
  std::mutex mutex_;
  std::map<Ticket, Waiter> waiters_;
  Ticket last_ticket_ = 0;
  bool closing_ = false;
  Loop loop_;
};

}  // namespace aid::documents
