#pragma once

#include <memory>
#include <string>

#include "base/deadline.h"
#include "base/result.h"
#include "db/param.h"
#include "db/rows.h"

struct pg_conn;

namespace aid::db {

// One thread at a time. No statement is prepared and no state outlives a transaction, so a
// transaction-mode pooler may stand in between.
//
// A call fails with kOutcomeUnknown if the connection broke or the deadline passed after the
// statement was sent. Any other fault means that the server rolled it back.
//
// A statement may take until its deadline, as long as the server is at work on it. After a few
// seconds without a byte, a second connection asks whether it is.
class Connection {
 public:
  // `url` is a libpq connection string. No error repeats it.
  [[nodiscard]] static Result<Connection> open(const std::string& url, Deadline deadline);

  [[nodiscard]] Result<Rows> query(const std::string& statement, Params params, Deadline deadline);
  // Any number of statements without parameters. Returns the rows of the last.
  [[nodiscard]] Result<Rows> run_script(const std::string& script, Deadline deadline);

  // Whether it is idle and the server has not closed it. Does not wait.
  [[nodiscard]] bool is_usable();
  // A round trip. A peer that is stopped, or behind a hung proxy, still acknowledges TCP.
  [[nodiscard]] Result<> ping(Deadline deadline);

  [[nodiscard]] Result<> listen(std::string_view channel, Deadline deadline);
  // Whether a notification arrived. Returns early once `interrupt` becomes readable.
  [[nodiscard]] Result<bool> await_notification(int interrupt, Deadline deadline);

  // What the server stores for a password, so that the password itself is in no statement.
  [[nodiscard]] Result<std::string> password_verifier(const std::string& login,
                                                      const std::string& password);

 private:
  Connection(pg_conn* handle, std::string url);

  [[nodiscard]] bool await_socket(short events, Deadline deadline, int interrupt = -1);
  [[nodiscard]] bool is_deserted(Deadline deadline);
  [[nodiscard]] Result<> await_result(Deadline deadline);
  [[nodiscard]] Result<Rows> collect(Deadline deadline);
  [[nodiscard]] std::unexpected<Error> broken(Fault fault) const;

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle_;
  // Empty for a witness, which gets none of its own.
  std::string url_;
};

}  // namespace aid::db
