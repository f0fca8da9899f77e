#include "http/server.h"

#include <fmt/core.h>
#include <netinet/tcp.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <thread>

#include "base/log.h"
#include "http/session.h"

namespace aid::http {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Acceptor = asio::basic_socket_acceptor<tcp, asio::io_context::executor_type>;

// This many connections past the limit are told so. Any more wait in the kernel's backlog.
constexpr std::size_t kMostBeingRefused = 64;
constexpr int kMostUnsent = 128 * 1024;

Result<Acceptor> listen_on(asio::io_context& network, const Address& address) {
  error_code error;
  Acceptor acceptor(network);
  const auto endpoints =
      tcp::resolver(network).resolve(address.host, std::to_string(address.port), error);
  if (!error) {
    acceptor.open(endpoints.begin()->endpoint().protocol(), error);
  }
  if (!error) {
    acceptor.set_option(tcp::acceptor::reuse_address(true), error);
    acceptor.bind(endpoints.begin()->endpoint(), error);
  }
  if (!error) {
    acceptor.listen(tcp::acceptor::max_listen_connections, error);
  }
  if (error == asio::error::address_in_use) {
    return fail(Fault::kConflict, "port_in_use",
                fmt::format("port {} on {} is already in use", address.port, address.host));
  }
  if (error) {
    return fail(Fault::kInvalid, "cannot_listen",
                fmt::format("cannot listen on {}: {}", address.text(), error.message()));
  }
  return acceptor;
}

class AsioServer final : public Server {
 public:
  AsioServer(const ServerOptions& options, ThreadPool& blocking, Handler handler)
      : context_{.options = options, .blocking = blocking, .handler = std::move(handler)} {}
  ~AsioServer() override { stop(); }

  Result<> start() {
    AID_LET(acceptor, listen_on(network_, context_.options.address));
    acceptor_ = std::move(acceptor);
    context_.options.address.port = acceptor_.local_endpoint().port();
    accept();
    thread_ = std::thread([this] {
      const auto keep_running = asio::make_work_guard(network_);
      network_.run();
    });
    return {};
  }

  [[nodiscard]] Address address() const override { return context_.options.address; }
  [[nodiscard]] std::size_t open_connections() const override { return context_.connections; }

  void begin_drain() override {
    asio::post(network_, [this] {
      error_code error;
      context_.draining = true;
      acceptor_.close(error);
      for (Socket* idle : context_.awaiting_request) {
        idle->shutdown(Socket::shutdown_receive, error);
      }
    });
  }

  void stop() override {
    network_.stop();
    if (thread_.joinable()) {
      thread_.join();
    }
  }

 private:
  void accept() {
    if (context_.draining) {
      return;
    }
    if (context_.connections >= context_.options.most_connections + kMostBeingRefused) {
      accept_later();
      return;
    }
    acceptor_.async_accept([this](error_code error, Socket socket) {
      if (context_.draining) {
        return;
      }
      if (error) {
        log::warning("accept_failed", {{"detail", error.message()}});
        accept_later();
        return;
      }
      socket.set_option(tcp::no_delay(true), error);
      // Otherwise a write ends only when megabytes have drained, and a slow but steady reader looks
      // stalled.
      setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kMostUnsent,
                 sizeof kMostUnsent);
      start_session(std::move(socket), context_);
      accept();
    });
  }

  void accept_later() {
    pause_.expires_after(100ms);
    pause_.async_wait([this](error_code /*error*/) { accept(); });
  }

  // Before network_, which still owns sessions when it is destroyed.
  SessionContext context_;
  asio::io_context network_{1};
  Acceptor acceptor_{network_};
  asio::steady_timer pause_{network_};
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<Server>> serve(const ServerOptions& options, ThreadPool& blocking,
                                      Handler handler) {
  auto server = std::make_unique<AsioServer>(options, blocking, std::move(handler));
  AID_TRY(server->start());
  return server;
}

Result<Descriptor> open_port(const Address& address) {
  asio::io_context network;
  AID_LET(acceptor, listen_on(network, address));
  return Descriptor(acceptor.release());
}

Result<Address> probe(const Address& address) {
  asio::io_context network;
  AID_LET(acceptor, listen_on(network, address));
  return Address{.host = address.host, .port = acceptor.local_endpoint().port()};
}

}  // namespace aid::http
