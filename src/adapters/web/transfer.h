#pragma once

#include <curl/curl.h>

#include <map>
#include <memory>
#include <string>

#include "base/result.h"

// What every use of libcurl shares.
namespace aid::web {

using Handle = std::unique_ptr<CURL, void (*)(CURL*)>;
using HeaderList = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

// Call before the first transfer.
void start_curl();
[[nodiscard]] Handle new_handle();
[[nodiscard]] Result<HeaderList> header_list(
    const std::map<std::string, std::string, std::less<>>& headers);

// HTTP/1.1 with verified TLS and no redirect. An empty `ca_file` stands for the system's
// authorities.
void set_common_options(CURL* handle, const std::string& url, const HeaderList& headers,
                        const std::string& ca_file);

// Secrets may go to this machine without TLS, and so must not take a detour.
void avoid_proxy_for_loopback(CURL* handle, const std::string& url);

}  // namespace aid::web
