#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/file.h"
#include "base/interface.h"
#include "base/json.h"

// AID's own API, from the outside.
namespace aid::client {

struct Server {
  // Without a slash at its end.
  std::string url;
  std::string key;
  // Empty for the system's authorities.
  std::string ca_file;
};

struct Request {
  std::string method = "GET";
  // With its query.
  std::string path;
  std::map<std::string, std::string, std::less<>> headers;
  // The body, which is read from its start at each try.
  const Descriptor* upload = nullptr;
  std::uint64_t upload_size = 0;
  // Takes the body of a 2xx. False gives up. A request is not repeated once this has had a byte.
  std::function<bool(std::string_view)> download;
  // Gets the bytes so far, in either direction.
  std::function<void(std::uint64_t)> progress;
};

struct Reply {
  long status = 0;
  json::Object body;
  // The answer to an earlier request with this Idempotency-Key.
  bool is_replay = false;

  [[nodiscard]] bool is_ok() const { return status / 100 == 2; }
  // For a problem: what to tell a person.
  [[nodiscard]] std::string complaint() const;
};

// One connection, for one thread at a time.
class ApiClient : Pinned {
 public:
  explicit ApiClient(Server server);

  // Repeats the request while the server is away or asks for patience, so an upload needs an
  // Idempotency-Key. A refused key is kDenied. Any other answer is a Reply.
  [[nodiscard]] Result<Reply> send(const Request& request);
  // As `send`, but a problem is a fault too.
  [[nodiscard]] Result<json::Object> get(const std::string& path);

  // The version, once it has a verdict.
  [[nodiscard]] Result<json::Object> await_verdict(json::Object version);

 private:
  [[nodiscard]] Result<Reply> send_once(const Request& request, bool& may_repeat);

  Server server_;
  std::unique_ptr<void, void (*)(void*)> handle_;
  bool has_been_answered_ = false;
};

// The security_status, or "withdrawn".
[[nodiscard]] std::string status_of(const json::Object& version);

}  // namespace aid::client
