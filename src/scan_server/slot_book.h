#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/interface.h"
#include "capacity/claimant.h"
#include "jobs/slots.h"

namespace aid::scan_server {

class Slot;

// Bounds the files that are in hand, and shares them between parties as a worker shares its slots
// between workspaces. Callable from any thread.
class SlotBook : Pinned {
 public:
  explicit SlotBook(std::size_t slots);

  // Waits for as long as the claimant does. Null if the party's share stays full.
  [[nodiscard]] std::unique_ptr<Slot> take(const capacity::Claimant& claimant);

 private:
  friend class Slot;

  struct Waiter {
    const std::string& party;
    capacity::Request request;
  };

  void give_back(const std::string& party);
  // The caller of these holds the mutex.
  [[nodiscard]] std::size_t held_by(const std::string& party) const;
  void admit_waiters();

  jobs::Slots slots_;
  std::mutex mutex_;
  std::size_t free_;
  std::map<std::string, std::size_t> held_;
  std::list<Waiter*> waiters_;
};

class Slot : Pinned {
 public:
  Slot(SlotBook& book, std::string party) : book_(book), party_(std::move(party)) {}
  ~Slot() { book_.give_back(party_); }

  [[nodiscard]] const std::string& party() const { return party_; }

 private:
  SlotBook& book_;
  std::string party_;
};

}  // namespace aid::scan_server
