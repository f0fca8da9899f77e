#include "client/api_client.h"

#include <fmt/core.h>
#include <unistd.h>

#include <thread>

#include "adapters/web/transfer.h"
#include "base/crypto.h"
#include "base/percent.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "documents/catalog.h"

namespace aid::client {
namespace {

using namespace std::chrono_literals;

// Long enough for a restart of the API or its database.
constexpr Duration kPatience = 60s;
// Longer than the wait for a verdict, which is shorter than a proxy's usual timeout.
constexpr long kStallSeconds = 120;
constexpr Duration kLongestPause = 10min;
constexpr std::size_t kLongestAnswer = 16 * kMiB;

// One try, as libcurl's callbacks see it.
struct Transfer {
  const Request& request;
  CURL* handle;
  std::string body;
  std::uint64_t sent = 0;
  std::uint64_t downloaded = 0;

  static std::size_t give(char* buffer, std::size_t /*one*/, std::size_t room, Transfer* self) {
    const Request& request = self->request;
    const std::size_t wanted = std::min<std::uint64_t>(room, request.upload_size - self->sent);
    const ssize_t size = pread(request.upload->get(), buffer, wanted,
                               static_cast<off_t>(request.upload_offset + self->sent));
    if (size <= 0) {
      return wanted == 0 ? 0 : CURL_READFUNC_ABORT;
    }
    self->report(self->sent += size);
    return size;
  }

  static int seek(Transfer* self, curl_off_t offset, int /*from_start*/) {
    self->sent = offset;
    return CURL_SEEKFUNC_OK;
  }

  static std::size_t take(char* bytes, std::size_t /*one*/, std::size_t size, Transfer* self) {
    long status = 0;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
    if (!self->request.download || status / 100 != 2) {
      return self->body.append(bytes, size).size() <= kLongestAnswer ? size : 0;
    }
    self->report(self->downloaded += size);
    return self->request.download({bytes, size}) ? size : 0;
  }

  void report(std::uint64_t bytes) const {
    if (request.progress) {
      request.progress(bytes);
    }
  }
};

// libcurl reads both forms of Retry-After: seconds, and a date.
Duration requested_pause(CURL* handle) {
  curl_off_t seconds = 0;
  curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &seconds);
  return std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, kLongestPause / 1s));
}

}  // namespace

std::string Reply::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string_view Reply::problem() const {
  const std::string_view type = json::string_at(body, "type");
  return is_ok() ? "" : type.substr(type.rfind(':') + 1);
}

std::string Reply::complaint() const {
  const std::string_view detail = json::string_at(body, "detail");
  return detail.empty()
             ? fmt::format("the server answered {}, and not as AID does: check AID_URL", status)
             : tidy_text(detail);
}

ApiClient::ApiClient(Server server)
    : server_(std::move(server)),
      handle_(web::new_handle()),
      has_been_answered_(server_.is_known_to_exist) {}

Result<Reply> ApiClient::send(const Request& request) {
  auto deadline = Deadline::after(has_been_answered_ ? kPatience : 0s);
  for (Backoff backoff(100ms, 5s);;) {
    bool may_repeat = false;
    auto reply = send_once(request, may_repeat);
    const Duration pause = std::max(backoff.next(), reply ? requested_pause(handle_.get()) : 0s);
    // A full backlog and a rate limit pass by themselves, however long that takes.
    const bool must_wait = reply && (reply->status == 429 || reply->problem() == "backlog-full");
    if (reply && (!std::exchange(has_been_answered_, true) || must_wait)) {
      deadline = Deadline::after(kPatience + (must_wait ? pause : 0s));
    }
    if (reply && (reply->status == 401 || reply->problem() == "insufficient-scope")) {
      return fail(Fault::kDenied, "key_refused", reply->complaint());
    }
    if (!may_repeat) {
      return reply;
    }
    if (deadline.passed()) {
      return reply ? fail(Fault::kUnavailable, "server_unavailable", reply->complaint()) : reply;
    }
    std::this_thread::sleep_for(std::min(pause, deadline.remaining()));
  }
}

Result<Reply> ApiClient::send_once(const Request& request, bool& may_repeat) {
  auto fields = request.headers;
  fields["authorization"] = "Bearer " + server_.key;
  AID_LET(headers, web::header_list(fields));
  CURL* handle = handle_.get();
  curl_easy_reset(handle);
  Transfer transfer{.request = request, .handle = handle};
  web::set_common_options(handle, server_.url + request.path, headers, server_.ca_file);
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.upload != nullptr) {
    curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE,
                     static_cast<curl_off_t>(request.upload_size));
  } else if (!request.body.empty()) {
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body.c_str());
  }
  curl_easy_setopt(handle, CURLOPT_READFUNCTION, Transfer::give);
  curl_easy_setopt(handle, CURLOPT_SEEKFUNCTION, Transfer::seek);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, Transfer::take);
  for (const auto option : {CURLOPT_READDATA, CURLOPT_SEEKDATA, CURLOPT_WRITEDATA}) {
    curl_easy_setopt(handle, option, &transfer);
  }
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  web::avoid_proxy_for_loopback(handle, server_.url);

  const CURLcode code = curl_easy_perform(handle);
  Reply reply{.body = json::parse_object(transfer.body).value_or(json::Object())};
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply.status);
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(handle, CURLH_HEADER, -1, header)) != nullptr;) {
    reply.headers[to_lower(header->name)] = header->value;
  }
  reply.is_replay = reply.headers.contains("idempotent-replayed");
  if (code == CURLE_ABORTED_BY_CALLBACK) {
    return fail(Fault::kConflict, "file_unreadable", "it could not be read to its end");
  }
  // A refusal may come while the body is still being sent.
  if (code != CURLE_OK && reply.status < 400) {
    may_repeat = transfer.downloaded == 0 && code != CURLE_WRITE_ERROR &&
                 code != CURLE_PEER_FAILED_VERIFICATION;
    return fail(Fault::kUnavailable, "server_unavailable",
                fmt::format("no answer from {}: {}", server_.url, curl_easy_strerror(code)));
  }
  may_repeat =
      reply.status == 408 || reply.status == 429 || (reply.status >= 502 && reply.status <= 504);
  return reply;
}

Result<json::Object> ApiClient::get(const std::string& path) {
  AID_LET(reply, send({.path = path}));
  if (!reply.is_ok() || reply.body.empty()) {
    const Fault fault = reply.problem() == "invalid-parameter" ? Fault::kInvalid : Fault::kInternal;
    return fail(reply.status == 404 ? Fault::kNotFound : fault, "request_refused",
                reply.complaint());
  }
  return std::move(reply.body);
}

Result<Reply> ApiClient::send_json(std::string method, std::string path, const json::Object& body) {
  return send({.method = std::move(method),
               .path = std::move(path),
               .headers = {{"content-type", "application/json"}},
               .body = json::serialize(body)});
}

std::string ApiClient::conceal(std::string_view secret) const {
  return hmac_sha256(server_.key, secret).hex();
}

Result<json::Object> ApiClient::await_verdict(json::Object version) {
  while (!documents::is_verdict(json::string_at(version, "security_status"))) {
    AID_LET(latest,
            get(fmt::format("/v1/versions/{}?wait=30", json::string_at(version, "version_id"))));
    version = std::move(latest);
  }
  return version;
}

Result<std::optional<json::Object>> Pages::next(ApiClient& api) {
  while (taken_ == items_.size()) {
    if (!cursor_) {
      return std::nullopt;
    }
    AID_LET(page,
            api.get(cursor_->empty() ? path_ : path_ + "&cursor=" + percent_encode(*cursor_)));
    const json::Value* items = page.if_contains("items");
    if (items == nullptr || !items->is_array() ||
        !std::ranges::all_of(items->get_array(), &json::Value::is_object)) {
      return fail(Fault::kInternal, "request_refused", Reply{.status = 200}.complaint());
    }
    items_ = items->get_array();
    taken_ = 0;
    cursor_ = unless_empty(json::string_at(page, "next_cursor"));
  }
  return std::move(items_[taken_++].get_object());
}

std::string status_of(const json::Object& version) {
  const std::string_view status = json::string_at(version, "security_status");
  return status == "clean" && !json::object_at(version, "hold").empty() ? "withdrawn"
                                                                        : std::string(status);
}

std::string_view cause_of(const json::Object& version) {
  const json::Object& hold = json::object_at(version, "hold");
  for (const std::string_view cause :
       {json::string_at(json::object_at(version, "scan"), "threat"),
        json::string_at(hold, "threat"), json::string_at(hold, "reason"),
        json::string_at(version, "reason")}) {
    if (!cause.empty()) {
      return cause;
    }
  }
  return "";
}

}  // namespace aid::client
