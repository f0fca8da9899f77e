#pragma once

#include <optional>

#include "base/crypto.h"
#include "http/server.h"

// The headers of the tus protocol, version 1.0.0. A refusal is kInvalid.
namespace aid::api::tus {

// The same exchange, as tus has it: X-HTTP-Method-Override is applied, and every answer names the
// protocol's version.
[[nodiscard]] http::ExchangePtr speaking(http::ExchangePtr exchange);

// The answer to OPTIONS.
[[nodiscard]] http::Response description(std::uint64_t largest_upload);

[[nodiscard]] Result<> require_version(const http::Request& request);
// Of Upload-Length or Upload-Offset.
[[nodiscard]] Result<std::uint64_t> number_in(const http::Request& request,
                                              std::string_view header);
// Decoded, without the keys that have no value.
[[nodiscard]] Result<http::Pairs> metadata_of(const http::Request& request);
// Whether the body is bytes of the upload.
[[nodiscard]] bool carries_bytes(const http::Request& request);

struct Checksum {
  Hasher of_body;
  Digest expected;
};
[[nodiscard]] Result<std::optional<Checksum>> checksum_of(const http::Request& request);

}  // namespace aid::api::tus
