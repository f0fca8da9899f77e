#include "adapters/web/transfer.h"

#include <fmt/core.h>

#include "adapters/web/url.h"
#include "base/log.h"

namespace aid::web {

void start_curl() {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  ensure(kStarted == CURLE_OK, "libcurl starts");
}

Handle new_handle() {
  start_curl();
  Handle handle(curl_easy_init(), curl_easy_cleanup);
  ensure(handle != nullptr, "there is memory for a transfer");
  return handle;
}

Result<HeaderList> header_list(const std::map<std::string, std::string, std::less<>>& headers) {
  // With Expect, some servers answer a refusal by hanging up.
  HeaderList list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const auto& [name, value] : headers) {
    if (value.find_first_of("\r\n") != std::string::npos) {
      return fail(Fault::kInvalid, "invalid_header", "a credential holds a line break");
    }
    curl_slist_append(list.get(), fmt::format("{}: {}", name, value).c_str());
  }
  return list;
}

void set_common_options(CURL* handle, const std::string& url, const HeaderList& headers,
                        const std::string& ca_file) {
  constexpr long kConnectMilliseconds = 5000;
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, kConnectMilliseconds);
  if (!ca_file.empty()) {
    curl_easy_setopt(handle, CURLOPT_CAINFO, ca_file.c_str());
  }
}

void avoid_proxy_for_loopback(CURL* handle, const std::string& url) {
  if (Endpoint::parse(url, "").value_or(Endpoint()).is_loopback) {
    curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
  }
}

}  // namespace aid::web
