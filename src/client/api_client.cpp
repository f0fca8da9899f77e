#include "client/api_client.h"

#include <fmt/core.h>
#include <unistd.h>

#include <thread>

#include "adapters/web/transfer.h"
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
    const ssize_t size =
        pread(request.upload->get(), buffer, wanted, static_cast<off_t>(self->sent));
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

}  // namespace

std::string Reply::complaint() const {
  const std::string_view detail = json::string_at(body, "detail");
  return detail.empty()
             ? fmt::format("the server answered {}, and not as AID does: check AID_URL", status)
             : tidy_text(detail);
}

ApiClient::ApiClient(Server server) : server_(std::move(server)), handle_(web::new_handle()) {}

Result<Reply> ApiClient::send(const Request& request) {
  auto deadline = Deadline::after(has_been_answered_ ? kPatience : 0s);
  for (Backoff backoff(100ms, 5s);; std::this_thread::sleep_for(backoff.next())) {
    bool may_repeat = false;
    auto reply = send_once(request, may_repeat);
    // A full backlog empties by itself, however long that takes.
    if (reply && (reply->status == 429 || !std::exchange(has_been_answered_, true))) {
      deadline = Deadline::after(kPatience);
    }
    if (reply &&
        (reply->status == 401 || json::string_at(reply->body, "type").ends_with("-scope"))) {
      return fail(Fault::kDenied, "key_refused", reply->complaint());
    }
    if (!may_repeat) {
      return reply;
    }
    if (deadline.passed()) {
      return reply ? fail(Fault::kUnavailable, "server_unavailable", reply->complaint()) : reply;
    }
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
  curl_easy_setopt(handle, CURLOPT_UPLOAD, request.upload != nullptr ? 1L : 0L);
  curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request.upload_size));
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
  curl_header* header = nullptr;
  reply.is_replay =
      curl_easy_header(handle, "Idempotent-Replayed", 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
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
    return fail(reply.status == 404 ? Fault::kNotFound : Fault::kInternal, "request_refused",
                reply.complaint());
  }
  return std::move(reply.body);
}

Result<json::Object> ApiClient::await_verdict(json::Object version) {
  while (!documents::is_verdict(json::string_at(version, "security_status"))) {
    AID_LET(latest,
            get(fmt::format("/v1/versions/{}?wait=30", json::string_at(version, "version_id"))));
    version = std::move(latest);
  }
  return version;
}

std::string status_of(const json::Object& version) {
  const std::string_view status = json::string_at(version, "security_status");
  return status == "clean" && !json::object_at(version, "hold").empty() ? "withdrawn"
                                                                        : std::string(status);
}

}  // namespace aid::client
