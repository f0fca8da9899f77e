#include "clamd_proxy/proxy.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>

#include "base/log.h"
#include "clamd_proxy/conversation.h"
#include "http/server.h"

namespace aid::clamd_proxy {
namespace {

using namespace std::chrono_literals;

constexpr Duration kAcceptPause = 20ms;

Result<Descriptor> open_socket_file(const std::string& path) {
  const auto refusal = [&](std::string_view why) {
    return fail(Fault::kInvalid, "cannot_listen",
                fmt::format("cannot listen on {}: {}", path, why));
  };
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) {
    return refusal("the path is too long for a socket");
  }
  std::ranges::copy(path, std::begin(address.sun_path));
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!listener) {
    return refusal(last_system_error());
  }
  // A process that was killed has left its socket behind.
  if (struct stat status{}; lstat(path.c_str(), &status) == 0 && S_ISSOCK(status.st_mode)) {
    if (connect(listener.get(), generic, sizeof address) == 0 || errno != ECONNREFUSED) {
      return fail(Fault::kConflict, "port_in_use", path + " is already in use");
    }
    unlink(path.c_str());
  }
  // As with Debian's clamd, the folder decides who may connect.
  if (bind(listener.get(), generic, sizeof address) != 0 || chmod(path.c_str(), 0666) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    return refusal(errno == EADDRINUSE ? "another file is there" : last_system_error());
  }
  return listener;
}

}  // namespace

Result<std::unique_ptr<Proxy>> Proxy::start(scan_server::Scanner& scanner, Options options) {
  const auto port = Address::parse(options.address);
  AID_LET(listener, port ? http::open_port(*port) : open_socket_file(options.address));
  Descriptor draining(eventfd(0, EFD_CLOEXEC));
  if (!draining || fcntl(listener.get(), F_SETFL, O_NONBLOCK) != 0) {
    return fail_system("listen on " + options.address);
  }
  return std::make_unique<Proxy>(scanner, std::move(options), std::move(listener),
                                 std::move(draining));
}

Proxy::Proxy(scan_server::Scanner& scanner, Options options, Descriptor listener,
             Descriptor draining)
    : scanner_(scanner),
      options_(std::move(options)),
      listener_(std::move(listener)),
      draining_(std::move(draining)),
      acceptor_([this] { accept_until_draining(); }) {}

Proxy::~Proxy() {
  begin_drain();
}

void Proxy::begin_drain() {
  if (!acceptor_.joinable()) {
    return;
  }
  if (!Address::parse(options_.address)) {
    unlink(options_.address.c_str());
  }
  eventfd_write(draining_.get(), 1);
  acceptor_.join();
  listener_ = Descriptor();
}

void Proxy::accept_until_draining() {
  std::array watched{pollfd{.fd = listener_.get(), .events = POLLIN},
                     pollfd{.fd = draining_.get(), .events = POLLIN}};
  while (poll(watched.data(), watched.size(), -1) < 0 || watched.back().revents == 0) {
    conversations_.remove_if(
        [](auto& one) { return one.wait_for(0s) == std::future_status::ready; });
    if (open_ >= options_.most_connections) {
      std::this_thread::sleep_for(kAcceptPause);
    } else if (Descriptor socket(
                   accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
               socket) {
      serve(std::move(socket));
    } else if (errno != EAGAIN) {
      log::warning("accept_failed", {{"detail", last_system_error()}});
      std::this_thread::sleep_for(5 * kAcceptPause);
    }
  }
}

void Proxy::serve(Descriptor socket) {
  const int on = 1;
  setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  ++open_;
  try {
    conversations_.push_back(
        std::async(std::launch::async, [this, accepted = std::move(socket)]() mutable {
          try {
            converse(std::move(accepted), scanner_, options_, draining_);
          } catch (const std::system_error& no_thread) {
            log::warning("connection_dropped", {{"detail", no_thread.what()}});
          }
          --open_;
        }));
  } catch (const std::system_error& no_thread) {
    log::warning("connection_dropped", {{"detail", no_thread.what()}});
    --open_;
  }
}

}  // namespace aid::clamd_proxy
