#include "adapters/web/url.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/chrono.h>

#include <ctime>
#include <memory>

#include "base/percent.h"
#include "base/text.h"

namespace aid::web {

Result<Endpoint> Endpoint::parse(std::string_view text, std::string_view setting) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(url.get(), which, &value, 0);
    std::string copy = value == nullptr ? "" : value;
    curl_free(value);
    return copy;
  };
  if (curl_url_set(url.get(), CURLUPART_URL, std::string(trim(text)).c_str(), 0) != CURLUE_OK ||
      (part(CURLUPART_SCHEME) != "http" && part(CURLUPART_SCHEME) != "https") ||
      !part(CURLUPART_USER).empty()) {
    return fail(Fault::kInvalid, "invalid_setting",
                fmt::format("{} must have a URL that starts with https:// or http://", setting));
  }
  const std::string host = part(CURLUPART_HOST);
  const std::string port = part(CURLUPART_PORT);
  const std::string path = part(CURLUPART_PATH);
  in_addr address{};
  return Endpoint{
      .origin =
          fmt::format("{}://{}{}{}", part(CURLUPART_SCHEME), host, port.empty() ? "" : ":", port),
      .path = path.substr(0, path.find_last_not_of('/') + 1),
      .query = part(CURLUPART_QUERY),
      .is_loopback = host == "localhost" || host == "[::1]" ||
                     (host.starts_with("127.") && inet_pton(AF_INET, host.c_str(), &address) == 1)};
}

std::string encode_fields(const Fields& fields) {
  std::string text;
  for (const auto& [name, value] : fields) {
    text += fmt::format("{}{}={}", text.empty() ? "" : "&", name, percent_encode(value));
  }
  return text;
}

std::optional<std::int64_t> parse_time(const std::string& text) {
  for (const auto* format : {"%Y-%m-%dT%T", "%a, %d %b %Y %T"}) {
    if (std::tm time{}; strptime(text.c_str(), format, &time) != nullptr) {
      return timegm(&time) * 1000;
    }
  }
  return std::nullopt;
}

std::int64_t milliseconds_since_1970() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string http_date_of_now() {
  return fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(std::time(nullptr)));
}

}  // namespace aid::web
