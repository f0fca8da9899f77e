#include "db/database.h"

#include <fmt/core.h>

#include "base/log.h"
#include "db/sql_files.h"

namespace aid::db {

std::string statement_for(std::string_view command, std::size_t parameters) {
  std::string arguments;
  for (std::size_t number = 1; number <= parameters; ++number) {
    arguments += fmt::format("{}${}", number == 1 ? "" : ", ", number);
  }
  // As a subquery, it runs once and before the command.
  return fmt::format("SELECT * FROM aid.{}({}) WHERE (SELECT aid.begin_command())", command,
                     arguments);
}

Result<Rows> Database::call_batch(std::string_view command, std::size_t inputs, Params params) {
  if (inputs == 0) {
    return {};
  }
  auto rows = call(command, params);
  ensure(!rows || rows->size() == inputs, "a batch command answers once for each input");
  return rows;
}

Result<Rows> Pool::call(std::string_view command, Params params) {
  return query(statement_for(command, params.size()), params);
}

void Pool::notify(std::string_view channel) {
  static const std::string kStatement = setup_sql("notify");
  if (const auto sent = query(kStatement, {channel}); !sent) {
    log::debug("hint_not_sent", {sent.error()});
  }
}

Result<Rows> Pool::query(const std::string& statement, Params params) {
  const auto deadline = Deadline::after(call_timeout_);
  std::unique_lock lock(mutex_);
  if (!released_.wait_until(lock, deadline.instant(), [this] { return spare_ > 0; })) {
    return fail(Fault::kUnavailable, "database_unavailable", "every connection is busy");
  }
  --spare_;
  lock.unlock();

  auto held = connection(deadline);
  Result<Rows> rows =
      held ? held->query(statement, params, deadline) : std::unexpected(held.error());

  lock.lock();
  // A server that has turned read-only keeps its connections open, so a passing fault ends one.
  if (held && (rows || !rows.error().is_transient())) {
    idle_.push_back({.connection = std::move(*held)});
  } else if (held && rows.error().fault == Fault::kOutcomeUnknown) {
    // What cut this one off has most likely cut off the others, and each would cost a call.
    idle_.clear();
  }
  ++spare_;
  released_.notify_one();
  return rows;
}

Result<Connection> Pool::connection(Deadline deadline) {
  constexpr Duration kTrustedWithoutPing = std::chrono::seconds(1);
  std::unique_lock lock(mutex_);
  while (!idle_.empty()) {
    Idle candidate = std::move(idle_.back());
    idle_.pop_back();
    if (!candidate.connection.is_usable()) {
      continue;
    }
    lock.unlock();
    if (since(candidate.answered_at) < kTrustedWithoutPing || candidate.connection.ping(deadline)) {
      return std::move(candidate.connection);
    }
    lock.lock();
    idle_.clear();
  }
  lock.unlock();
  return Connection::open(url_, deadline.within(kConnectTimeout));
}

}  // namespace aid::db
