#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json.h"
#include "base/result.h"

namespace aid::http {

using Pairs = std::vector<std::pair<std::string, std::string>>;

// The value of the first pair with this name.
[[nodiscard]] std::optional<std::string> value_of(const Pairs& pairs, std::string_view name);

struct Request {
  std::string method;
  std::string path;
  // Decoded, so they can hold any byte.
  Pairs parameters;
  // With lower-case names.
  Pairs headers;
  // Empty for a chunked body, and where there is no such header.
  std::optional<std::uint64_t> content_length;

  // Splits a request target into path and parameters.
  void set_target(std::string_view target);

  // An empty value counts as none, as forms send those for fields that were left blank.
  [[nodiscard]] std::optional<std::string> parameter(std::string_view name) const;
  // Repeated headers are joined with commas.
  [[nodiscard]] std::optional<std::string> header(std::string_view name) const;
  [[nodiscard]] bool has_body() const;
  // Whether its Authorization header has this token. The time taken tells nothing of the token.
  [[nodiscard]] bool bears(std::string_view token) const;
};

struct Response {
  int status = 200;
  Pairs headers;
  std::string body;
  // After `body`: gives the next bytes of `stream_size`, on a thread that may block.
  std::function<Result<std::size_t>(std::span<char>)> stream;
  std::uint64_t stream_size = 0;

  [[nodiscard]] Response with(std::string name, std::string value) &&;
};

[[nodiscard]] Response json_response(int status, const json::Object& body);

// An RFC 9457 document whose type is urn:aid:problem:NAME.
[[nodiscard]] Response problem(int status, std::string_view name, std::string_view detail,
                               const json::Object& extensions = {});

// As headers have it.
[[nodiscard]] std::string date_of(std::int64_t seconds_since_1970);

// The status line and headers, with the empty line that ends them.
[[nodiscard]] std::string serialize_head(const Response& response, bool keep_alive);

}  // namespace aid::http
