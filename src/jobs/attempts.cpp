#include "jobs/attempts.h"

#include <algorithm>
#include <map>

namespace aid::jobs {
namespace {

constexpr std::size_t kMostLeasesPerSlot = 4;
constexpr Duration kJustNow = std::chrono::seconds(1);

}  // namespace

std::size_t Attempts::free_slots() const {
  const std::lock_guard lock(mutex_);
  // An overdue consumer may cost the process its life, and the drain would wait for new work.
  const auto excludes_others = [](const AttemptPtr& attempt) {
    return attempt->alone || attempt->grant.deadline.passed();
  };
  if (std::ranges::any_of(in_slots_, excludes_others) ||
      leased_.size() >= slots_.in_all * kMostLeasesPerSlot) {
    return 0;
  }
  return slots_.in_all - in_slots_.size();
}

std::vector<std::size_t> Attempts::share_out(std::span<const WorkspaceId> wanting) const {
  struct Share {
    std::size_t held = 0;
    std::size_t just_ended = 0;
    std::deque<std::size_t> places;
  };
  std::map<WorkspaceId, Share> shares;
  for (std::size_t place = 0; place < wanting.size(); ++place) {
    shares[wanting[place]].places.push_back(place);
  }
  std::size_t free = free_slots();
  const std::lock_guard lock(mutex_);
  for (const AttemptPtr& attempt : in_slots_) {
    if (const auto share = shares.find(attempt->grant.workspace); share != shares.end()) {
      ++share->second.held;
    }
  }
  for (const auto& [moment, workspace] : freed_) {
    if (const auto share = shares.find(workspace);
        share != shares.end() && since(moment) < kJustNow) {
      ++share->second.just_ended;
    }
  }
  std::vector<std::size_t> chosen;
  while (!shares.empty()) {
    const auto next = std::ranges::min_element(shares, {}, [](const auto& entry) {
      return std::pair(entry.second.held, entry.second.places.front());
    });
    Share& share = next->second;
    const bool is_admitted = slots_.admit(share.held++, free, share.just_ended);
    if (is_admitted) {
      chosen.push_back(share.places.front());
      share.places.pop_front();
      --free;
    }
    if (!is_admitted || share.places.empty()) {
      shares.erase(next);
    }
  }
  return chosen;
}

bool Attempts::empty() const {
  const std::lock_guard lock(mutex_);
  return in_slots_.empty() && leased_.empty();
}

bool Attempts::any_stuck(Duration grace) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(in_slots_, [&](const AttemptPtr& attempt) {
    return now() > attempt->grant.deadline.instant() + grace;
  });
}

void Attempts::add(AttemptPtr attempt) {
  const std::lock_guard lock(mutex_);
  in_slots_.push_back(attempt);
  leased_.push_back(attempt);
  unstarted_.push_back(std::move(attempt));
}

AttemptPtr Attempts::start_next() {
  const std::lock_guard lock(mutex_);
  if (unstarted_.empty()) {
    return nullptr;
  }
  AttemptPtr attempt = std::move(unstarted_.front());
  unstarted_.pop_front();
  return attempt;
}

void Attempts::free_slot(const AttemptPtr& attempt) {
  const std::lock_guard lock(mutex_);
  std::erase(in_slots_, attempt);
  freed_.emplace_back(now(), attempt->grant.workspace);
  if (freed_.size() > slots_.in_all) {
    freed_.pop_front();
  }
}

void Attempts::end(const AttemptPtr& attempt, Result<std::string> result) {
  const std::lock_guard lock(mutex_);
  if (is_running(attempt)) {
    ended_.push_back({.attempt = attempt, .result = std::move(result)});
  }
}

std::vector<AttemptPtr> Attempts::leased() const {
  const std::lock_guard lock(mutex_);
  return leased_;
}

std::vector<EndedAttempt> Attempts::ended() const {
  const std::lock_guard lock(mutex_);
  return ended_;
}

bool Attempts::is_running(const AttemptPtr& attempt) const {
  return std::ranges::count(leased_, attempt) > 0 &&
         std::ranges::count(ended_, attempt, &EndedAttempt::attempt) == 0;
}

void Attempts::mark_renewed(const AttemptPtr& attempt) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(leased_, attempt) > std::ranges::count(renewed_, attempt)) {
    renewed_.push_back(attempt);
  }
}

std::vector<AttemptPtr> Attempts::take_renewed() {
  const std::lock_guard lock(mutex_);
  return std::exchange(renewed_, {});
}

bool Attempts::release_if_running(const AttemptPtr& attempt) {
  const std::lock_guard lock(mutex_);
  if (!is_running(attempt)) {
    return false;
  }
  forget(attempt);
  return true;
}

void Attempts::release(const AttemptPtr& attempt) {
  const std::lock_guard lock(mutex_);
  forget(attempt);
}

void Attempts::forget(const AttemptPtr& attempt) {
  attempt->abandon.request_stop();
  std::erase(leased_, attempt);
  std::erase(renewed_, attempt);
  std::erase_if(ended_, [&](const EndedAttempt& ended) { return ended.attempt == attempt; });
}

}  // namespace aid::jobs
