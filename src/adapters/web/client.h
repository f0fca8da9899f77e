#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "adapters/web/spool.h"
#include "base/interface.h"

// The one HTTP client of every adapter. No error repeats a URL, a header or a body, since any of
// them can hold a credential.
namespace aid::web {

// Ordered by name, as signatures need them.
using Fields = std::map<std::string, std::string, std::less<>>;

struct Request {
  std::string method = "GET";
  std::string url;
  // With lower-case names.
  Fields headers;
  std::string body;
  // In place of `body`.
  const Spool* upload = nullptr;
  // The body of a 2xx is appended here, and may have at most `download_size` bytes.
  Spool* download = nullptr;
  std::uint64_t download_size = 0;
  // For a metadata service, whose answers no proxy may see.
  bool is_direct = false;
};

struct Response {
  // An error document inside a 2xx makes it 500.
  long status = 0;
  Fields headers;
  std::string body;
  // The server's own word for an error, if it is fit for a log.
  std::string error_code;

  [[nodiscard]] bool is_ok() const { return status / 100 == 2; }
  [[nodiscard]] std::string header(std::string_view name) const;
};

// Keeps connections, verifies TLS, and follows no redirect. Callable from any thread.
class Client : Pinned {
 public:
  // An empty `ca_file` stands for the system's authorities.
  explicit Client(std::string ca_file);
  ~Client();

  // Tries again, a few times and within the deadline, after a broken connection, throttling or a
  // server's error, but not once the whole server is silent. `make` signs each try afresh. Any
  // answer at all is a Response.
  [[nodiscard]] Result<Response> send(const std::function<Result<Request>()>& make,
                                      Deadline deadline);

 private:
  [[nodiscard]] Result<Response> send_once(const Request& request, bool is_patient,
                                           Deadline deadline);

  std::string ca_file_;
  std::mutex mutex_;
  std::vector<void*> idle_;
};

// The fault for an answer that is not the wanted one, under `code`.
[[nodiscard]] std::unexpected<Error> failure(std::string_view code, std::string_view service,
                                             const Result<Response>& response);

}  // namespace aid::web
