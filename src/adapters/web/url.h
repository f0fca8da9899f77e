#pragma once

#include <cstdint>
#include <optional>

#include "adapters/web/client.h"

namespace aid::web {

struct Endpoint {
  // Scheme, host and port.
  std::string origin;
  // Empty, or with a slash at its start and none at its end.
  std::string path;
  std::string query;
  bool is_loopback = false;

  // Takes http and https, without a user. The error names `setting` and not the text.
  [[nodiscard]] static Result<Endpoint> parse(std::string_view text, std::string_view setting);

  [[nodiscard]] std::string base() const { return origin + path; }
  // Whether a bearer token is safe on its way there.
  [[nodiscard]] bool is_confidential() const { return is_loopback || origin.starts_with("https:"); }
};

// NAME=VALUE&NAME=VALUE, for a query or a form.
[[nodiscard]] std::string encode_fields(const Fields& fields);

// Milliseconds since 1970, of a time in UTC as HTTP or as ISO 8601 writes it.
[[nodiscard]] std::optional<std::int64_t> parse_time(const std::string& text);
// By this machine's clock, which only outside services get to see.
[[nodiscard]] std::int64_t milliseconds_since_1970();
[[nodiscard]] std::string http_date_of_now();

}  // namespace aid::web
