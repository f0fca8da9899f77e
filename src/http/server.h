#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/address.h"
#include "base/deadline.h"
#include "base/file.h"
#include "base/interface.h"
#include "http/message.h"
#include "http/relay.h"
#include "threads/thread_pool.h"

namespace aid::http {

inline constexpr std::size_t kLargestHead = std::size_t{32} * 1024;

struct BodyPiece {
  // Valid until the next call on the exchange.
  std::string_view bytes;
  bool is_last = false;
};

// One request and its answer. Between calls it holds no thread. Callable from any thread, one
// call at a time. After respond, only on_hangup may still be called.
class Exchange : public Interface {
 public:
  [[nodiscard]] virtual const Request& request() const = 0;
  // Hands over the next piece on a thread that may block. If the client breaks off, stalls or
  // garbles the body, the server answers it and drops `consume` uncalled.
  virtual void read_body(std::function<void(BodyPiece)> consume) = 0;
  // Calls `notice`, which must not block, if the client hangs up before it is answered.
  // It may also be called later than that.
  virtual void on_hangup(std::function<void()> notice) = 0;
  // A request to another server, on the same network thread.
  [[nodiscard]] virtual std::shared_ptr<Relay> make_relay() = 0;
  // May be called with the body unread: the client still gets to read the answer.
  virtual void respond(Response response) = 0;
};

using ExchangePtr = std::shared_ptr<Exchange>;
// Called on the server's one network thread, so it must not block.
using Handler = std::function<void(const ExchangePtr&)>;

struct ServerOptions {
  Address address;
  std::size_t most_connections = 0;
  // For a whole request head, and for each pause in a body in either direction.
  Duration idle_timeout{};
  // Gets the status of each answer, on the network thread.
  std::function<void(int)> on_response;
};

class Server : public Interface {
 public:
  // With the port that was really bound.
  [[nodiscard]] virtual Address address() const = 0;
  // Stops accepting and closes idle connections. The others close after their answer.
  virtual void begin_drain() = 0;
  [[nodiscard]] virtual std::size_t open_connections() const = 0;
  // Ends the network thread. Destroy the server only after everything that holds an exchange.
  virtual void stop() = 0;
};

[[nodiscard]] Result<std::unique_ptr<Server>> serve(const ServerOptions& options,
                                                    ThreadPool& blocking, Handler handler);

// A listening socket, for a server of another protocol.
[[nodiscard]] Result<Descriptor> open_port(const Address& address);

// Binds the address for a moment, to learn whether it is free and what port 0 becomes.
[[nodiscard]] Result<Address> probe(const Address& address);

}  // namespace aid::http
