#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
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
  // Then even a first request waits for it to come back.
  bool is_known_to_exist = false;
};

struct Request {
  std::string method = "GET";
  // With its query.
  std::string path;
  std::map<std::string, std::string, std::less<>> headers;
  std::string body;
  // In place of `body`: a part of a file, which is read anew at each try.
  const Descriptor* upload = nullptr;
  std::uint64_t upload_offset = 0;
  std::uint64_t upload_size = 0;
  // Takes the body of a 2xx. False gives up. A request is not repeated once this has had a byte.
  std::function<bool(std::string_view)> download;
  // Gets the bytes so far, in either direction.
  std::function<void(std::uint64_t)> progress;
};

struct Reply {
  long status = 0;
  json::Object body;
  // With lower-case names.
  std::map<std::string, std::string, std::less<>> headers;
  // The answer to an earlier request with this Idempotency-Key.
  bool is_replay = false;

  [[nodiscard]] bool is_ok() const { return status / 100 == 2; }
  // Empty if it is missing.
  [[nodiscard]] std::string header(std::string_view name) const;
  // The name of a problem's type, such as "expired".
  [[nodiscard]] std::string_view problem() const;
  // For a problem: what to tell a person.
  [[nodiscard]] std::string complaint() const;
};

// One connection, for one thread at a time.
class ApiClient : Pinned {
 public:
  explicit ApiClient(Server server);

  // Repeats the request while the server is away or asks for patience, and no sooner than its
  // Retry-After. So an upload needs an Idempotency-Key. A refused key is kDenied. Any other answer
  // is a Reply.
  [[nodiscard]] Result<Reply> send(const Request& request);
  // As `send`, but a problem is a fault too.
  [[nodiscard]] Result<json::Object> get(const std::string& path);
  [[nodiscard]] Result<Reply> send_json(std::string method, std::string path,
                                        const json::Object& body);

  // A digest that tells nothing about `secret` to anybody who lacks this client's key.
  [[nodiscard]] std::string conceal(std::string_view secret) const;

  // The version, once it has a verdict.
  [[nodiscard]] Result<json::Object> await_verdict(json::Object version);

 private:
  [[nodiscard]] Result<Reply> send_once(const Request& request, bool& may_repeat);

  Server server_;
  std::unique_ptr<void, void (*)(void*)> handle_;
  bool has_been_answered_;
};

// The items of a list, fetched a page at a time.
class Pages {
 public:
  // `path` has a query already.
  explicit Pages(std::string path) : path_(std::move(path)) {}

  // Empty at the end.
  [[nodiscard]] Result<std::optional<json::Object>> next(ApiClient& api);

 private:
  std::string path_;
  json::Array items_;
  std::size_t taken_ = 0;
  // Empty after the last page.
  std::optional<std::string> cursor_ = "";
};

// The security_status, or "withdrawn".
[[nodiscard]] std::string status_of(const json::Object& version);
// The threat or the reason that keeps it from being released. Empty if there is none.
[[nodiscard]] std::string_view cause_of(const json::Object& version);

}  // namespace aid::client
