#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "http/message.h"

namespace aid::http {

// A value such as `form-data; name="file"`. The kind and the parameter names are lower case.
struct Parameterized {
  std::string kind;
  Pairs parameters;
};

[[nodiscard]] Parameterized parse_parameterized(std::string_view value);

// The file name of a form part's Content-Disposition, if it has one.
[[nodiscard]] std::optional<std::string> file_name_of(const Parameterized& disposition);

// Of a Content-Transfer-Encoding.
[[nodiscard]] bool leaves_bytes_as_they_are(std::string_view transfer_encoding);

// A Content-Disposition of this kind, "attachment" or "inline", with the UTF-8 name under which a
// browser saves the body.
[[nodiscard]] std::string disposition_named(std::string_view kind, std::string_view name);

struct ByteRange {
  enum class Kind : std::uint8_t { kWhole, kPart, kUnsatisfiable };

  Kind kind = Kind::kWhole;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  bool operator==(const ByteRange&) const = default;
};

// What a Range header selects of `total` bytes. As RFC 9110 allows, one that is malformed or has
// several ranges selects the whole.
[[nodiscard]] ByteRange select_range(std::string_view header, std::uint64_t total);

// The trace id of a valid W3C traceparent.
[[nodiscard]] std::optional<std::string> trace_id_of(std::string_view traceparent);

}  // namespace aid::http
