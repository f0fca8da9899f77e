#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/interface.h"
#include "db/connection.h"

namespace aid::db {

// How long one command may take, waiting for a connection included.
inline constexpr Duration kCallTimeout = std::chrono::seconds(10);

// How long the server may take to accept a connection.
inline constexpr Duration kConnectTimeout = std::chrono::seconds(5);

// The statement that calls a command.
[[nodiscard]] std::string statement_for(std::string_view command, std::size_t parameters);

// Runs the commands of sql/commands/. Callable from any thread.
//
// Each call is one transaction, so none can be open across other work. After kOutcomeUnknown,
// repeat the call unchanged: every command that a process relies on makes that harmless.
class Database : public Interface {
 public:
  [[nodiscard]] virtual Result<Rows> call(std::string_view command, Params params) = 0;
  // Hints to a Listener that there is something new. Call it after the commit: a notifying
  // transaction would hold a cluster-wide lock while it syncs.
  virtual void notify(std::string_view channel) = 0;

  // For a command that answers with one row for each of its `inputs`.
  [[nodiscard]] Result<Rows> call_batch(std::string_view command, std::size_t inputs,
                                        Params params);
};

// Connects on demand, and again after the server has restarted or its connections have gone silent.
class Pool final : public Database {
 public:
  Pool(std::string url, std::size_t most_connections, Duration call_timeout = kCallTimeout)
      : url_(std::move(url)), call_timeout_(call_timeout), spare_(most_connections) {}

  [[nodiscard]] Result<Rows> call(std::string_view command, Params params) override;
  void notify(std::string_view channel) override;

  [[nodiscard]] Result<Rows> query(const std::string& statement, Params params);
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  struct Idle {
    Connection connection;
    Instant answered_at = now();
  };

  [[nodiscard]] Result<Connection> connection(Deadline deadline);

  std::string url_;
  Duration call_timeout_;
  std::mutex mutex_;
  std::condition_variable released_;
  std::size_t spare_;
  std::vector<Idle> idle_;
};

}  // namespace aid::db
