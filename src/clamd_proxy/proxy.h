#pragma once

#include <atomic>
#include <future>
#include <list>
#include <memory>
#include <thread>

#include "clamd_proxy/options.h"
#include "scan_server/scanner.h"

// Takes clamd's place for its clients, and answers with AID's verdicts.
namespace aid::clamd_proxy {

// Each connection has a thread. Past the limit, further ones wait in the kernel's backlog.
class Proxy : Pinned {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Proxy>> start(scan_server::Scanner& scanner,
                                                            Options options);

  Proxy(scan_server::Scanner& scanner, Options options, Descriptor listener, Descriptor draining);
  // Waits for the open connections.
  ~Proxy();

  // Stops accepting and closes idle connections. The others close after their replies.
  void begin_drain();
  [[nodiscard]] std::size_t open_connections() const { return open_; }

 private:
  void accept_until_draining();
  void serve(Descriptor socket);

  scan_server::Scanner& scanner_;
  Options options_;
  Descriptor listener_;
  // It can be read once the drain has begun.
  Descriptor draining_;
  std::atomic<std::size_t> open_ = 0;
  std::list<std::future<void>> conversations_;
  std::thread acceptor_;
};

}  // namespace aid::clamd_proxy
