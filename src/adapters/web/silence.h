#pragma once

#include <functional>
#include <optional>

#include "adapters/web/transfer.h"
#include "base/deadline.h"
#include "base/interface.h"

namespace aid::web {

// Ends a transfer whose peer has gone silent, within ten seconds. After a few seconds without a
// byte, a new connection asks whether the server answers at all, which tells a dead server from a
// slow one. It must outlive the transfer.
class SilenceWatch : Pinned {
 public:
  // Sets up a handle to reach the same server as the transfer.
  using Aim = std::function<void(CURL*)>;

  // Unless it `waits_for_live_server`, it also ends a silent transfer whose server is up: then the
  // connection may be what is dead, and another is the quickest way to find out.
  SilenceWatch(CURL* handle, Aim aim, bool waits_for_live_server, Deadline deadline);

  [[nodiscard]] bool server_is_silent() const { return server_is_silent_; }

 private:
  static int on_progress(SilenceWatch* self, curl_off_t /*to_receive*/, curl_off_t received,
                         curl_off_t /*to_send*/, curl_off_t sent);
  [[nodiscard]] bool goes_on(curl_off_t moved);
  [[nodiscard]] bool server_answers() const;

  CURL* handle_;
  Aim aim_;
  bool waits_for_live_server_;
  Deadline deadline_;
  curl_off_t moved_ = 0;
  Instant heard_at_ = now();
  bool server_is_silent_ = false;
  std::optional<Deadline> ends_at_;
};

}  // namespace aid::web
