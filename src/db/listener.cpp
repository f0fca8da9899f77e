#include "db/listener.h"

#include <sys/eventfd.h>

#include "base/log.h"
#include "db/database.h"

namespace aid::db {

using namespace std::chrono_literals;

Listener::Listener(std::string url, std::string_view channel, std::function<void()> hint)
    : url_(std::move(url)),
      channel_(channel),
      hint_(std::move(hint)),
      interrupt_(eventfd(0, EFD_CLOEXEC)) {
  ensure(static_cast<bool>(interrupt_), "a starting process can open a descriptor");
  loop_.start([this]() -> Duration {
    const auto listened = listen_once();
    if (listened) {
      return 0ms;
    }
    log::debug("listener_disconnected", {listened.error()});
    connection_.reset();
    return 500ms;
  });
}

Listener::~Listener() {
  eventfd_write(interrupt_.get(), 1);
  loop_.stop();
}

Result<> Listener::listen_once() {
  if (!connection_) {
    const auto deadline = Deadline::after(kConnectTimeout);
    AID_LET(opened, Connection::open(url_, deadline));
    AID_TRY(opened.listen(channel_, deadline));
    connection_ = std::move(opened);
    hint_();
  }
  const auto ping_due = Deadline::after(5s);
  AID_LET(notified, connection_->await_notification(interrupt_.get(), ping_due));
  if (notified) {
    hint_();
    return {};
  }
  return ping_due.passed() ? connection_->ping(Deadline::after(kCallTimeout)) : Result<>();
}

}  // namespace aid::db
