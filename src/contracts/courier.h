#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/deadline.h"
#include "base/interface.h"
#include "base/result.h"

namespace aid {

struct Post {
  std::string url;
  std::map<std::string, std::string, std::less<>> headers;
  std::string body;
  // Asked with each IP address, just before a connection to it.
  std::function<bool(std::string_view)> may_connect;
};

// Posts to a stranger's server. Callable from any thread.
class Courier : public Interface {
 public:
  // One try, through no proxy and no redirect. Returns the status of any answer. Otherwise it fails
  // with "destination_refused", "name_not_found", "connection_failed", "tls_failed" or
  // "endpoint_timeout".
  [[nodiscard]] virtual Result<int> post(const Post& post, Deadline deadline) = 0;
};

}  // namespace aid
