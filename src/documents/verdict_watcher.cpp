#include "documents/verdict_watcher.h"

#include <algorithm>
#include <thread>
#include <vector>

#include "base/map.h"

namespace aid::documents {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPoll = 250ms;
constexpr std::size_t kWaitersPerMillisecondOfRest = 64;

}  // namespace

VerdictWatcher::VerdictWatcher(db::Database& database) : database_(database) {
  loop_.start([this] { return run_pass(); });
}

VerdictWatcher::Ticket VerdictWatcher::watch(Version current, Deadline deadline, Done done) {
  const std::lock_guard lock(mutex_);
  waiters_.emplace(
      ++last_ticket_,
      Waiter{.version = std::move(current), .deadline = deadline, .done = std::move(done)});
  // The verdict may have been announced since the caller looked.
  loop_.wake();
  return last_ticket_;
}

void VerdictWatcher::cut_short(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  if (const auto waiter = waiters_.find(ticket); waiter != waiters_.end()) {
    waiter->second.deadline = Deadline::after(0ms);
    loop_.wake();
  }
}

void VerdictWatcher::cut_all_short() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  loop_.wake();
}

Duration VerdictWatcher::run_pass() {
  std::unique_lock lock(mutex_);
  const Ticket last_asked = last_ticket_;
  const auto refs = map(waiters_, [](const auto& entry) { return entry.second.version.ref; });
  lock.unlock();
  if (refs.empty()) {
    return 1h;
  }

  // While the database is away, clients go on waiting and then get what was last known.
  std::map<VersionRef, Version> latest;
  for (Version& version : read_started_versions(database_, refs).value_or(std::vector<Version>())) {
    latest.emplace(version.ref, std::move(version));
  }

  std::vector<Waiter> answered;
  Duration rest = kPoll;
  lock.lock();
  for (auto entry = waiters_.begin(); entry != waiters_.upper_bound(last_asked);) {
    Waiter& waiter = entry->second;
    if (const auto news = latest.find(waiter.version.ref); news != latest.end()) {
      waiter.version = news->second;
    }
    if (closing_ || waiter.deadline.passed() || is_verdict(waiter.version.security_status)) {
      answered.push_back(std::move(waiter));
      entry = waiters_.erase(entry);
    } else {
      rest = std::min(rest, waiter.deadline.remaining());
      ++entry;
    }
  }
  lock.unlock();

  for (const Waiter& waiter : answered) {
    waiter.done(waiter.version);
  }
  // Each pass asks about every waiter, so a crowd must not make it spin on each hint.
  std::this_thread::sleep_for(Duration(refs.size() / kWaitersPerMillisecondOfRest));
  return rest;
}

}  // namespace aid::documents
