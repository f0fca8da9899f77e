#include "http/message.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <boost/beast/http/status.hpp>
#include <ctime>

#include "base/crypto.h"
#include "base/log.h"
#include "base/percent.h"
#include "base/text.h"

namespace aid::http {
namespace {

std::string_view reason_of(int status) {
  if (status == 460) {
    return "Checksum Mismatch";  // It is tus's own.
  }
  return boost::beast::http::obsolete_reason(boost::beast::http::int_to_status(status));
}

}  // namespace

std::optional<std::string> value_of(const Pairs& pairs, std::string_view name) {
  const auto pair = std::ranges::find(pairs, name, &Pairs::value_type::first);
  return pair == pairs.end() ? std::nullopt : std::optional(pair->second);
}

void Request::set_target(std::string_view target) {
  auto [location, query] = cut(target, '?');
  // A request that came through a proxy may name scheme and host.
  if (const auto scheme = location.find("://");
      !location.starts_with('/') && scheme != std::string_view::npos) {
    location = cut(location.substr(scheme + 3), '/').second;
  }
  path = location;
  for (const std::string_view pair : split(query, '&')) {
    const auto [name, value] = cut(pair, '=');
    parameters.emplace_back(form_decode(name), form_decode(value));
  }
}

std::optional<std::string> Request::parameter(std::string_view name) const {
  auto value = value_of(parameters, name);
  return value == "" ? std::nullopt : value;
}

std::optional<std::string> Request::header(std::string_view name) const {
  std::optional<std::string> joined;
  for (const auto& [candidate, value] : headers) {
    if (candidate == name) {
      joined = joined ? *joined + ", " + value : value;
    }
  }
  return joined;
}

bool Request::has_body() const {
  return content_length.value_or(0) > 0 || header("transfer-encoding");
}

bool Request::bears(std::string_view token) const {
  const std::string presented = header("authorization").value_or("");
  return sha256(trim(cut(presented, ' ').second)) == sha256(token);
}

Response Response::with(std::string name, std::string value) && {
  headers.emplace_back(std::move(name), std::move(value));
  return std::move(*this);
}

Response json_response(int status, const json::Object& body) {
  return {.status = status,
          .headers = {{"Content-Type", "application/json"}},
          .body = json::serialize(body) + '\n'};
}

Response problem(int status, std::string_view name, std::string_view detail,
                 const json::Object& extensions) {
  json::Object body{{"type", "urn:aid:problem:" + replace_all(std::string(name), "_", "-")},
                    {"title", reason_of(status)},
                    {"status", status},
                    {"detail", detail}};
  body.insert(extensions.begin(), extensions.end());
  return {.status = status,
          .headers = {{"Content-Type", "application/problem+json"}},
          .body = json::serialize(body) + '\n'};
}

std::string date_of(std::int64_t seconds_since_1970) {
  return fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(seconds_since_1970));
}

std::string serialize_head(const Response& response, bool keep_alive) {
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\n"
      "Date: {}\r\n"
      "Connection: {}\r\n"
      "Cache-Control: no-store\r\n"
      "X-Content-Type-Options: nosniff\r\n",
      response.status, reason_of(response.status), date_of(std::time(nullptr)),
      keep_alive ? "keep-alive" : "close");
  if (response.status != 204 && response.status != 304) {
    head += fmt::format("Content-Length: {}\r\n", response.body.size() + response.stream_size);
  }
  for (const auto& [name, value] : response.headers) {
    ensure(value.find_first_of("\r\n") == std::string::npos, "header values are encoded");
    head += fmt::format("{}: {}\r\n", name, value);
  }
  return head + "\r\n";
}

}  // namespace aid::http
