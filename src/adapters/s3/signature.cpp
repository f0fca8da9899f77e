#include "adapters/s3/signature.h"

#include <fmt/chrono.h>

#include "base/crypto.h"
#include "base/text.h"

namespace aid::adapters::aws {

void sign(web::Request& request, std::string_view path, std::string_view query,
          std::string_view region, std::string_view service, const Key& key) {
  const std::string moment = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
  request.headers["x-amz-date"] = moment;
  if (!key.session_token.empty()) {
    request.headers["x-amz-security-token"] = key.session_token;
  }
  std::string lines;
  std::string names;
  for (const auto& [name, value] : request.headers) {
    lines += fmt::format("{}:{}\n", name, value);
    names += (names.empty() ? "" : ";") + name;
  }
  const Digest canonical =
      sha256(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, path, query, lines, names,
                         request.headers.at("x-amz-content-sha256")));

  const std::string scope =
      fmt::format("{}/{}/{}/aws4_request", cut(moment, 'T').first, region, service);
  std::string derived = "AWS4" + key.secret;
  for (const std::string_view step : split(scope, '/')) {
    derived = hmac_sha256(derived, step).bytes;
  }
  const Digest signature = hmac_sha256(
      derived, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", moment, scope, canonical.hex()));
  request.headers["authorization"] =
      fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", key.id,
                  scope, names, signature.hex());
}

}  // namespace aid::adapters::aws
