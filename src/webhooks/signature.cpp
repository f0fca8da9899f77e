#include "webhooks/signature.h"

#include <fmt/format.h>

#include "base/crypto.h"
#include "base/encoding.h"
#include "base/map.h"
#include "base/text.h"

namespace aid::webhooks {

std::string new_secret() {
  return "whsec_" + to_base64(random_bytes(32));
}

std::string sign(std::string_view secrets, std::string_view id, std::string_view timestamp,
                 std::string_view body) {
  const std::string content = fmt::format("{}.{}.{}", id, timestamp, body);
  const auto signatures = map(split(secrets, ' '), [&](std::string_view secret) {
    const std::string key = from_base64(cut(secret, '_').second).value_or("");
    return "v1," + to_base64(hmac_sha256(key, content).bytes);
  });
  return fmt::to_string(fmt::join(signatures, " "));
}

}  // namespace aid::webhooks
