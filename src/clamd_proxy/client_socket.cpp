#include "clamd_proxy/client_socket.h"

#include <fmt/core.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "contracts/byte_stream.h"

namespace aid::clamd_proxy {
namespace {

// Each command takes one. Further ones are closed, so that no client can use up our descriptors.
constexpr std::size_t kMostPassed = 2;
constexpr Duration kLingerPause = std::chrono::seconds(2);

}  // namespace

std::string ClientSocket::party() const {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  std::array<char, NI_MAXHOST> host{};
  if (getpeername(socket_.get(), generic, &size) == 0 && address.ss_family != AF_UNIX) {
    getnameinfo(generic, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    return host.data();
  }
  ucred peer{};
  size = sizeof peer;
  getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return fmt::format("uid {}", peer.uid);
}

ClientSocket::Arrival ClientSocket::receive(Deadline deadline, const Descriptor& interruption) {
  input_.erase(0, std::exchange(taken_, 0));
  std::array watched{pollfd{.fd = socket_.get(), .events = POLLIN},
                     pollfd{.fd = interruption.get(), .events = POLLIN}};
  while (true) {
    const ssize_t size = receive_now();
    if (size > 0) {
      return Arrival::kBytes;
    }
    if (size == 0 || errno != EAGAIN || watched.back().revents != 0) {
      return Arrival::kEnd;
    }
    if (deadline.passed()) {
      return Arrival::kSilence;
    }
    poll(watched.data(), watched.size(), static_cast<int>(deadline.remaining().count()));
  }
}

ssize_t ClientSocket::receive_now() {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the kernel fills it.
  std::array<char, kReadSize> piece;
  iovec room{.iov_base = piece.data(), .iov_len = piece.size()};
  alignas(cmsghdr) std::array<char, CMSG_LEN(sizeof(int))> control{};
  msghdr message{.msg_iov = &room,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  const ssize_t size = recvmsg(socket_.get(), &message, MSG_CMSG_CLOEXEC);
  if (size <= 0) {
    return size;
  }
  input_.append(piece.data(), size);
  // There is room for one descriptor. The kernel closes any others of the same message.
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message);
      header != nullptr && header->cmsg_type == SCM_RIGHTS && header->cmsg_len == control.size()) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(header), sizeof number);
    passed_.emplace_back(number);
    passed_.resize(std::min(passed_.size(), kMostPassed));
  }
  return size;
}

std::optional<Descriptor> ClientSocket::take_descriptor() {
  if (passed_.empty()) {
    return std::nullopt;
  }
  Descriptor first = std::move(passed_.front());
  passed_.pop_front();
  return first;
}

void ClientSocket::send(std::string_view bytes) {
  const std::lock_guard lock(send_mutex_);
  while (!bytes.empty()) {
    const ssize_t size = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (size >= 0) {
      bytes.remove_prefix(size);
    } else if (errno != EAGAIN || !await(socket_, POLLOUT, Deadline::after(patience_))) {
      shutdown(socket_.get(), SHUT_RDWR);
      return;
    }
  }
}

bool ClientSocket::is_gone() const {
  return await(socket_, 0, Deadline::after({}));
}

// Closing with bytes unread would reset the connection, and wipe out the replies.
void ClientSocket::close() {
  shutdown(socket_.get(), SHUT_WR);
  const auto deadline = Deadline::after(patience_);
  while (!deadline.passed() && receive(deadline.within(kLingerPause)) == Arrival::kBytes) {
    consume(unread().size());
  }
}

}  // namespace aid::clamd_proxy
