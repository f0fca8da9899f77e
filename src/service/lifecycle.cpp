#include "service/lifecycle.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>

#include "base/file.h"
#include "base/log.h"
#include "settings/settings.h"

namespace aid::service {

StopSignals::StopSignals() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGTERM);
  sigaddset(&signals_, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
}

bool StopSignals::wait(Duration patience) const {
  const timespec timeout{.tv_sec = patience.count() / 1000,
                         .tv_nsec = patience.count() % 1000 * 1'000'000};
  return sigtimedwait(&signals_, nullptr, &timeout) > 0;
}

void StopSignals::wait() const {
  while (!wait(std::chrono::hours(1))) {
  }
}

std::size_t affordable_connections(std::size_t wanted) {
  constexpr rlim_t kOtherDescriptors = 200;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  const std::size_t affordable =
      (std::max(limit.rlim_max, 2 * kOtherDescriptors) - kOtherDescriptors) / 2;
  if (affordable < wanted) {
    log::warning(
        "connection_limit_lowered",
        {{"connections", affordable}, {"detail", "the limit on open files allows no more"}});
  }
  return std::min(affordable, wanted);
}

bool await_drain(const StopSignals& stop, const std::function<std::size_t()>& open_connections) {
  const auto deadline = Deadline::after(std::chrono::seconds(30));
  while (open_connections() > 0) {
    if (deadline.passed() || stop.wait(std::chrono::milliseconds(10))) {
      return false;
    }
  }
  return true;
}

void announce_ready() {
  std::string path = process_environment()["NOTIFY_SOCKET"];
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) {
    return;
  }
  if (path.starts_with('@')) {
    path[0] = '\0';
  }
  std::ranges::copy(path, std::begin(address.sun_path));
  const std::string message = fmt::format("READY=1\nMAINPID={}", getpid());
  const Descriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!sender) {
    return;
  }
  sendto(sender.get(), message.data(), message.size(), MSG_DONTWAIT,
         reinterpret_cast<const sockaddr*>(&address),
         static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size()));
}

void abandon_process(std::string_view why) {
  log::error("stopped_without_draining", {{"detail", why}});
  std::_Exit(1);
}

}  // namespace aid::service
