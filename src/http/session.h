#pragma once

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <unordered_set>

#include "http/server.h"

// Private to this folder: Asio and Beast stay out of every other header.
namespace aid::http {

using Socket =
    boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;

// What the sessions of one server share.
struct SessionContext {
  ServerOptions options;
  ThreadPool& blocking;
  Handler handler;
  std::atomic<std::size_t> connections = 0;

  // These belong to the network thread.
  bool draining = false;
  std::unordered_set<Socket*> awaiting_request;
};

// Serves one connection until it closes. Call it on the network thread.
void start_session(Socket socket, SessionContext& context);

[[nodiscard]] std::shared_ptr<Relay> relay_on(const Socket::executor_type& network);

}  // namespace aid::http
