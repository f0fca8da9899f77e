#include "adapters/web/courier.h"

#include <netdb.h>

#include <array>

#include "adapters/web/transfer.h"

namespace aid::web {
namespace {

struct Guard {
  const Post& post;
  bool has_admitted = false;
  bool has_refused = false;

  static curl_socket_t open(Guard* self, curlsocktype /*purpose*/, curl_sockaddr* to) {
    std::array<char, NI_MAXHOST> text{};
    if (getnameinfo(&to->addr, to->addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) !=
            0 ||
        !self->post.may_connect(text.data())) {
      self->has_refused = true;
      return CURL_SOCKET_BAD;
    }
    self->has_admitted = true;
    return socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
  }
};

// Only the status counts, so the transfer ends where a body begins.
std::size_t refuse_body(char* /*bytes*/, std::size_t /*one*/, std::size_t /*size*/,
                        void* /*unused*/) {
  return 0;
}

std::string_view category_of(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
      return "name_not_found";
    case CURLE_OPERATION_TIMEDOUT:
      return "endpoint_timeout";
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CACERT_BADFILE:
      return "tls_failed";
    default:
      return "connection_failed";
  }
}

// A connection of its own for each post, so that each is judged, and none serves two workspaces.
class CurlCourier final : public Courier {
 public:
  explicit CurlCourier(std::string ca_file) : ca_file_(std::move(ca_file)) { start_curl(); }

  Result<int> post(const Post& post, Deadline deadline) override {
    AID_LET(headers, header_list(post.headers));
    const Handle owner = new_handle();
    CURL* handle = owner.get();
    Guard guard{.post = post};
    set_common_options(handle, post.url, headers, ca_file_);
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, post.body.c_str());
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, std::max<long>(1, deadline.remaining().count()));
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, Guard::open);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETDATA, &guard);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, refuse_body);

    const CURLcode code = curl_easy_perform(handle);
    long status = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    if (status >= 200) {
      return static_cast<int>(status);
    }
    if (guard.has_refused && !guard.has_admitted) {
      return fail(Fault::kDenied, "destination_refused");
    }
    return fail(Fault::kUnavailable, category_of(code), curl_easy_strerror(code));
  }

 private:
  std::string ca_file_;
};

}  // namespace

std::unique_ptr<Courier> make_courier(std::string ca_file) {
  return std::make_unique<CurlCourier>(std::move(ca_file));
}

}  // namespace aid::web
