#include "adapters/web/silence.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

namespace aid::web {
namespace {

using namespace std::chrono_literals;

// libcurl looks about once a second, so together they stay below ten seconds.
constexpr Duration kLongestSilence = 2500ms;
constexpr Duration kWitnessTimeout = 4s;
// For what has arrived while the witness was asking.
constexpr Duration kCatchingUp = 200ms;

// Bytes count as sent once the kernel has them. On a slow line, megabytes that wait there would
// look like silence.
int keep_little_unsent(void* /*unused*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  constexpr int kMostUnsent = 128 * 1024;
  setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kMostUnsent, sizeof kMostUnsent);
  return CURL_SOCKOPT_OK;
}

}  // namespace

SilenceWatch::SilenceWatch(CURL* handle, Aim aim, bool waits_for_live_server, Deadline deadline)
    : handle_(handle),
      aim_(std::move(aim)),
      waits_for_live_server_(waits_for_live_server),
      deadline_(deadline) {
  curl_easy_setopt(handle, CURLOPT_SOCKOPTFUNCTION, keep_little_unsent);
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, this);
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
}

int SilenceWatch::on_progress(SilenceWatch* self, curl_off_t /*to_receive*/, curl_off_t received,
                              curl_off_t /*to_send*/, curl_off_t sent) {
  long of_headers = 0;
  curl_easy_getinfo(self->handle_, CURLINFO_HEADER_SIZE, &of_headers);
  return self->goes_on(received + sent + of_headers) ? 0 : 1;
}

bool SilenceWatch::goes_on(curl_off_t moved) {
  if (std::exchange(moved_, moved) != moved) {
    heard_at_ = now();
    server_is_silent_ = false;
    ends_at_.reset();
  } else if (!ends_at_ && since(heard_at_) > kLongestSilence) {
    server_is_silent_ = !server_answers();
    heard_at_ = now();
    if (server_is_silent_ || !waits_for_live_server_) {
      ends_at_ = Deadline::after(kCatchingUp);
    }
  }
  return !ends_at_ || !ends_at_->passed();
}

// The request has no credential. Any answer will do, and so will a refusal to connect: a server
// that is shutting down still finishes what it has begun.
bool SilenceWatch::server_answers() const {
  const Handle witness = new_handle();
  aim_(witness.get());
  curl_easy_setopt(witness.get(), CURLOPT_NOBODY, 1L);
  curl_easy_setopt(witness.get(), CURLOPT_TIMEOUT_MS,
                   std::max<long>(1, deadline_.within(kWitnessTimeout).remaining().count()));
  return curl_easy_perform(witness.get()) != CURLE_OPERATION_TIMEDOUT;
}

}  // namespace aid::web
