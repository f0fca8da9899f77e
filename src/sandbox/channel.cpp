#include "sandbox/channel.h"

#include <sys/socket.h>

#include <array>
#include <cstring>

namespace aid::sandbox {
namespace {

constexpr std::size_t kLongestRequest = 4096;
constexpr std::size_t kDescriptorBytes = kSlots * sizeof(int);

struct Envelope {
  Envelope(Caps& caps, std::string& request)
      : pieces{iovec{&caps, sizeof caps}, iovec{request.data(), request.size()}} {}

  std::array<iovec, 2> pieces;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(kDescriptorBytes)> rights{};
  msghdr message{.msg_iov = pieces.data(),
                 .msg_iovlen = pieces.size(),
                 .msg_control = rights.data(),
                 .msg_controllen = rights.size()};
};

}  // namespace

bool send_order(int control, const Caps& caps, std::string_view request,
                std::span<const int, kSlots> descriptors) {
  Order order{.caps = caps, .request = std::string(request)};
  Envelope envelope(order.caps, order.request);
  auto* header = reinterpret_cast<cmsghdr*>(envelope.rights.data());
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(kDescriptorBytes);
  std::memcpy(CMSG_DATA(header), descriptors.data(), kDescriptorBytes);
  return sendmsg(control, &envelope.message, MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

std::optional<Order> receive_order(int control) {
  Order order{.request = std::string(kLongestRequest, '\0')};
  Envelope envelope(order.caps, order.request);
  const ssize_t size = recvmsg(control, &envelope.message, 0);
  const cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
  if (size < static_cast<ssize_t>(sizeof order.caps) || header == nullptr ||
      header->cmsg_len != CMSG_LEN(kDescriptorBytes)) {
    return std::nullopt;
  }
  order.request.resize(size - sizeof order.caps);
  std::array<int, kSlots> numbers{};
  std::memcpy(numbers.data(), CMSG_DATA(header), kDescriptorBytes);
  for (const int number : numbers) {
    order.descriptors.emplace_back(number);
  }
  return order;
}

}  // namespace aid::sandbox
