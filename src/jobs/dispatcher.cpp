#include "jobs/dispatcher.h"

#include <algorithm>
#include <map>

#include "base/log.h"
#include "base/map.h"
#include "base/metrics.h"

namespace aid::jobs {
namespace {

using namespace std::chrono_literals;

// Half of the largest window, so that workers do not run dry meanwhile.
constexpr std::size_t kWorthAPass = 32;
constexpr metrics::Counter kSends{"aid_sends_total", "Events sent to a queue, or not."};
constexpr auto kEventId = [](const auto& event) { return event.wakeup.event; };

}  // namespace

log::Field Dispatcher::Event::about() const {
  return log::Field::group({{"job_id", wakeup.job},
                            {"event_id", wakeup.event},
                            {"correlation_id", correlation_id},
                            {"dispatch_attempt", attempt},
                            {"queue", queue}});
}

Dispatcher::Event Dispatcher::event_of(const db::Row& row) {
  return {.wakeup = {.event = row.id<EventId>("event_id"),
                     .event_type = row.text("event_type"),
                     .workspace = row.id<WorkspaceId>("workspace_id"),
                     .job = row.id<JobId>("job_id")},
          .queue = row.text("queue_name"),
          .attempt = row.integer("dispatch_attempts") + 1,
          .correlation_id = row.text("correlation_id")};
}

Result<DispatchCounts> Dispatcher::run_pass() {
  // Until the next try of a failed send, which waits for a minute at most, nothing newer is known.
  constexpr Duration kFailureLifetime = 65s;
  AID_LET(counts, passes_.watch([this] { return dispatch(); }));
  if (counts.sent > 0) {
    queue_is_down_until_ = Instant();
  } else if (counts.failed > 0) {
    queue_is_down_until_ = now() + kFailureLifetime;
  }
  return counts;
}

Faults Dispatcher::faults() const {
  Faults faults;
  if (now() < queue_is_down_until_.load()) {
    faults.emplace_back("queue_unavailable");
  }
  passes_.add_fault_to(faults);
  return faults;
}

Result<DispatchCounts> Dispatcher::dispatch() {
  if (options_.relays) {
    // Step by step, a send that fails is recorded and backs off, and holds up no other.
    auto relayed = relay();
    if (relayed || relayed.error().fault == Fault::kOutcomeUnknown) {
      return relayed;
    }
    log::warning("relay_failed", {relayed.error()});
  }
  return claim_and_send();
}

Result<DispatchCounts> Dispatcher::relay() {
  AID_LET(relayed, database_.call("relay_outbox", {options_.batch}));
  DispatchCounts counts;
  for (const db::Row& row : relayed) {
    if (row.is_null("event_id")) {
      counts.window_is_full = true;
      continue;
    }
    const Event event = event_of(row);
    ++counts.sent;
    kSends.add(1, {{"queue", event.queue}, {"outcome", "sent"}});
    log::info("event_dispatched", {event.about()});
  }
  return counts;
}

Result<DispatchCounts> Dispatcher::claim_and_send() {
  const auto token = ClaimToken::generate();
  AID_LET(claimed, database_.call("claim_outbox", {token, options_.claim, options_.batch}));

  DispatchCounts counts;
  std::map<std::string, std::vector<Event>> by_queue;
  for (const db::Row& row : claimed) {
    if (row.is_null("event_id")) {
      counts.window_is_full = true;
      continue;
    }
    by_queue[row.text("queue_name")].push_back(event_of(row));
  }

  for (const auto& [queue, events] : by_queue) {
    for (std::span<const Event> rest = events; !rest.empty();) {
      const auto group = rest.first(std::min(rest.size(), queue_.sends_at_once()));
      AID_TRY(send_together(token, group, counts));
      rest = rest.subspan(group.size());
    }
  }
  return counts;
}

Result<> Dispatcher::send_together(ClaimToken token, std::span<const Event> group,
                                   DispatchCounts& counts) {
  // The batch shares one expiry, and earlier sends may have used it up.
  AID_LET(owned, renew(token, group));
  counts.skipped += group.size() - owned.size();
  if (owned.empty()) {
    return {};
  }

  const auto bodies = map(owned, [](const Event& event) { return encode(event.wakeup); });
  const auto sends = queue_.send(owned.front().queue, bodies);

  const auto errors = db::Param::array(sends, [](const Result<>& send) {
    return send ? std::nullopt : std::optional(send.error().code);
  });
  const auto finalized = database_.call_batch("finalize_outbox", owned.size(),
                                              {token, db::Param::array(owned, kEventId), errors});

  for (std::size_t i = 0; i < owned.size(); ++i) {
    const Event& event = owned[i];
    const auto about = event.about();
    kSends.add(1, {{"queue", event.queue}, {"outcome", sends[i] ? "sent" : "failed"}});
    if (!sends[i]) {
      ++counts.failed;
      log::warning("event_not_sent", {about, sends[i].error()});
    } else if (finalized && (*finalized)[i].boolean("owned")) {
      ++counts.sent;
      log::info("event_dispatched", {about});
    } else {
      ++counts.ambiguous;
      log::warning("event_delivery_ambiguous", {about});
    }
  }
  AID_TRY(finalized);
  return {};
}

Result<std::vector<Dispatcher::Event>> Dispatcher::renew(ClaimToken token,
                                                         std::span<const Event> group) {
  AID_LET(renewals,
          database_.call_batch("renew_outbox_claims", group.size(),
                               {token, db::Param::array(group, kEventId), options_.claim}));
  std::vector<Event> owned;
  for (std::size_t i = 0; i < group.size(); ++i) {
    if (renewals[i].boolean("owned")) {
      owned.push_back(group[i]);
    }
  }
  return owned;
}

DispatcherService::DispatcherService(Dispatcher& dispatcher)
    : dispatcher_(dispatcher),
      idle_poll_(20ms, 500ms),
      after_failure_(100ms, 2s),
      while_window_is_full_(4ms, 250ms),
      pace_(kWorthAPass, 30ms) {
  loop_.start([this] { return run_pass(); });
}

Duration DispatcherService::run_pass() {
  const Instant began = now();
  const auto counts = dispatcher_.run_pass();
  if (!counts) {
    log::warning("dispatch_pass_failed", {counts.error()});
    return after_failure_.next();
  }
  pace_.rest(counts->sent, began);
  if (counts->sent > 0) {
    after_failure_.reset();
    while_window_is_full_.reset();
    idle_poll_.reset();
    // A look for more would only get in the way of a lone job.
    return counts->sent == 1 ? idle_poll_.next() : 0ms;
  }
  if (counts->failed > 0) {
    return after_failure_.next();
  }
  // Nothing announces that a worker has made room in the window.
  return counts->window_is_full ? while_window_is_full_.next() : idle_poll_.next();
}

}  // namespace aid::jobs
