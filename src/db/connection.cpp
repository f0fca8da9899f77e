#include "db/connection.h"

#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <mutex>

#include "base/map.h"
#include "base/text.h"
#include "db/sql_files.h"

namespace aid::db {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kUnavailable = "database_unavailable";
constexpr Duration kPingTimeout = 2s;
// Together they stay below ten seconds.
constexpr Duration kLongestSilence = 3s;
constexpr Duration kWitnessTimeout = 5s;
constexpr Duration kAnswerInTransit = 500ms;

std::string_view field_of(const PGresult* result, int field) {
  const char* value = PQresultErrorField(result, field);
  return value == nullptr ? "" : value;
}

std::unexpected<Error> server_error(const PGresult* result) {
  const std::string_view state = field_of(result, PG_DIAG_SQLSTATE);
  // The message of a data exception can quote the value, as the detail of any error can.
  std::string detail = fmt::format(
      "{} (SQLSTATE {})",
      state.starts_with("22") ? "a value was refused" : field_of(result, PG_DIAG_MESSAGE_PRIMARY),
      state);

  // Anything but a plain ERROR ends the connection, possibly just after the commit. So does a
  // connection exception that a pooler reports.
  if (field_of(result, PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR" || state.starts_with("08")) {
    return fail(Fault::kOutcomeUnknown, kUnavailable,
                state.empty() ? "the connection was lost" : std::move(detail));
  }
  if (state == "53100") {
    return fail(Fault::kNoSpace, "database_full", std::move(detail));
  }
  if (state == "42501") {
    return fail(Fault::kDenied, "database_permission_denied", std::move(detail));
  }
  if (state == "3F000" || state == "42P01" || state == "42883") {
    return fail(Fault::kNotFound, "database_object_missing", std::move(detail));
  }
  if (state == "55P03") {
    return fail(Fault::kTimeout, "database_lock_timeout", std::move(detail));
  }
  // Rollbacks, exhausted resources, operator intervention, system errors, a read-only standby.
  constexpr std::array<std::string_view, 5> kPassing{"40", "53", "57", "58", "25006"};
  if (std::ranges::any_of(kPassing, [&](auto prefix) { return state.starts_with(prefix); })) {
    return fail(Fault::kUnavailable, kUnavailable, std::move(detail));
  }
  return fail(Fault::kInternal, "database_error", std::move(detail));
}

// libpq's own complaint about a malformed string would quote it, password and all.
Result<> check_syntax(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  // An unescaped "@" or "/" in a password shifts part of it into the host, port or database.
  const std::size_t scheme = url.find("://");
  const std::string_view address =
      scheme == std::string::npos ? "" : cut(std::string_view(url).substr(scheme + 3), '?').first;
  const std::size_t last_at = address.rfind('@');
  if (!options || (last_at != std::string::npos && address.find_first_of("@/") < last_at)) {
    return fail(Fault::kInvalid, "invalid_database_url",
                "AID_DATABASE_URL is not like postgresql://USER:PASSWORD@HOST:PORT/DATABASE "
                "(no quotes, no parameter that libpq does not know, such as schema=, and any @, /, "
                "? or % in the password percent-encoded)");
  }
  return {};
}

}  // namespace

Connection::Connection(pg_conn* handle, std::string url)
    : handle_(handle, PQfinish), url_(std::move(url)) {}

Result<Connection> Connection::open(const std::string& url, Deadline deadline) {
  AID_TRY(check_syntax(url));
  // Later entries win: the URL may change the keepalives, but not the encoding.
  const std::array<const char*, 8> keys{
      "fallback_application_name", "keepalives_idle", "keepalives_interval", "keepalives_count",
      "tcp_user_timeout",          "dbname",          "client_encoding",     nullptr};
  const std::array<const char*, 8> values{"aid",  "3",         "2",    "3",
                                          "9000", url.c_str(), "UTF8", nullptr};
  Connection connection(PQconnectStartParams(keys.data(), values.data(), 1), url);
  PGconn* handle = connection.handle_.get();

  auto progress = PQstatus(handle) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
  while (progress != PGRES_POLLING_OK) {
    if (progress == PGRES_POLLING_FAILED) {
      return connection.broken(Fault::kUnavailable);
    }
    if (!connection.await_socket(progress == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline)) {
      return fail(Fault::kUnavailable, kUnavailable, "the database did not accept in time");
    }
    progress = PQconnectPoll(handle);
  }
  PQsetnonblocking(handle, 1);
  // libpq would print notices between our log lines.
  PQsetNoticeProcessor(handle, [](void* /*context*/, const char* /*notice*/) {}, nullptr);
  return connection;
}

// NOLINTBEGIN(misc-no-recursion): a query may ask a witness, but a witness asks no other.
Result<Rows> Connection::query(const std::string& statement, Params params, Deadline deadline) {
  if (std::ranges::any_of(params, &Param::holds_nul)) {
    return fail(Fault::kInternal, "database_error", "a value holds a NUL byte");
  }
  const auto values = map(params, &Param::c_str);
  if (PQsendQueryParams(handle_.get(), statement.c_str(), static_cast<int>(values.size()), nullptr,
                        values.data(), nullptr, nullptr, 0) == 0) {
    return broken(Fault::kOutcomeUnknown);
  }
  return collect(deadline);
}

Result<Rows> Connection::run_script(const std::string& script, Deadline deadline) {
  if (PQsendQuery(handle_.get(), script.c_str()) == 0) {
    return broken(Fault::kOutcomeUnknown);
  }
  return collect(deadline);
}

bool Connection::is_usable() {
  // An idle connection has nothing to read, unless the server has said goodbye.
  return PQtransactionStatus(handle_.get()) == PQTRANS_IDLE &&
         !await_socket(POLLIN, Deadline::after(Duration::zero()));
}

Result<> Connection::ping(Deadline deadline) {
  AID_TRY(run_script("", deadline.within(kPingTimeout)));
  return {};
}

Result<> Connection::listen(std::string_view channel, Deadline deadline) {
  const std::unique_ptr<char, void (*)(void*)> identifier(
      PQescapeIdentifier(handle_.get(), channel.data(), channel.size()), PQfreemem);
  if (!identifier) {
    return broken(Fault::kUnavailable);
  }
  AID_TRY(run_script(fmt::format("LISTEN {}", identifier.get()), deadline));
  return {};
}

Result<bool> Connection::await_notification(int interrupt, Deadline deadline) {
  const auto take_all = [this] {
    bool notified = false;
    while (PGnotify* notification = PQnotifies(handle_.get())) {
      PQfreemem(notification);
      notified = true;
    }
    return notified;
  };
  // One may have come with the answer to a statement.
  if (take_all()) {
    return true;
  }
  if (await_socket(POLLIN, deadline, interrupt) && PQconsumeInput(handle_.get()) == 0) {
    return broken(Fault::kUnavailable);
  }
  return take_all();
}

Result<std::string> Connection::password_verifier(const std::string& login,
                                                  const std::string& password) {
  const std::unique_ptr<char, void (*)(void*)> verifier(
      PQencryptPasswordConn(handle_.get(), password.c_str(), login.c_str(), "scram-sha-256"),
      PQfreemem);
  if (!verifier) {
    return broken(Fault::kInternal);
  }
  return verifier.get();
}

bool Connection::await_socket(short events, Deadline deadline, int interrupt) {
  std::array watched{pollfd{.fd = PQsocket(handle_.get()), .events = events},
                     pollfd{.fd = interrupt, .events = POLLIN}};
  while (poll(watched.data(), watched.size(), static_cast<int>(deadline.remaining().count())) < 0 &&
         errno == EINTR) {
  }
  return watched[0].revents != 0;
}

// Whether no answer will come. Where the witness cannot tell, as when the server has no connection
// to spare, the deadline decides.
bool Connection::is_deserted(Deadline deadline) {
  // One at a time, so that a slow server is not asked for twice its connections.
  static std::mutex asking;
  const std::unique_lock lock(asking, std::try_to_lock);
  if (!lock || url_.empty()) {
    return false;
  }
  const Deadline patience = deadline.within(kWitnessTimeout);
  auto witness = open(url_, patience);
  if (!witness) {
    return patience.passed();
  }
  witness->url_.clear();
  const auto seen =
      witness->query(setup_sql("is_at_work"), {PQbackendPID(handle_.get())}, patience);
  return seen && !seen->at(0).boolean("is_at_work");
}

Result<> Connection::await_result(Deadline deadline) {
  while (true) {
    const int unsent = PQflush(handle_.get());
    if (unsent < 0) {
      return broken(Fault::kOutcomeUnknown);
    }
    if (unsent == 0 && PQisBusy(handle_.get()) == 0) {
      return {};
    }
    const short events = unsent == 0 ? POLLIN : POLLIN | POLLOUT;
    while (!await_socket(events, deadline.within(kLongestSilence))) {
      if (deadline.passed()) {
        return fail(Fault::kOutcomeUnknown, kUnavailable, "the database did not answer in time");
      }
      if (is_deserted(deadline) && !await_socket(events, deadline.within(kAnswerInTransit))) {
        return fail(Fault::kOutcomeUnknown, kUnavailable, "the connection has gone silent");
      }
    }
    if (PQconsumeInput(handle_.get()) == 0) {
      return broken(Fault::kOutcomeUnknown);
    }
  }
}

Result<Rows> Connection::collect(Deadline deadline) {
  Result<Rows> outcome;
  // Rows arrive before the commit does. They count only once the server has no more to say.
  while (true) {
    AID_TRY(await_result(deadline));
    const std::shared_ptr<PGresult> result(PQgetResult(handle_.get()), PQclear);
    if (!result) {
      return outcome;
    }
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
      outcome = server_error(result.get());
    } else if (outcome) {
      outcome->clear();
      for (int index = 0; index < PQntuples(result.get()); ++index) {
        outcome->emplace_back(result, index);
      }
    }
  }
}
// NOLINTEND(misc-no-recursion)

std::unexpected<Error> Connection::broken(Fault fault) const {
  return fail(fault, kUnavailable, std::string(cut(PQerrorMessage(handle_.get()), '\n').first));
}

}  // namespace aid::db
