#pragma once

#include <memory>

#include "http/server.h"
#include "threads/thread_pool.h"

namespace aid::service {

// An HTTP server with threads of its own for what blocks. Declare it after what its handler uses.
class PooledServer : Pinned {
 public:
  explicit PooledServer(std::size_t threads) : blocking_(threads) {}
  ~PooledServer() { stop(); }

  [[nodiscard]] Result<> listen(const http::ServerOptions& options, http::Handler handler) {
    AID_LET(server, http::serve(options, blocking_, std::move(handler)));
    server_ = std::move(server);
    return {};
  }

  void stop() {
    if (server_) {
      server_->stop();
    }
  }

  // These two once it listens.
  void begin_drain() { server_->begin_drain(); }
  [[nodiscard]] std::size_t open_connections() const { return server_->open_connections(); }

 private:
  // First, because the threads hold exchanges, which must go before their server.
  std::unique_ptr<http::Server> server_;
  ThreadPool blocking_;
};

}  // namespace aid::service
