#include "documents/password.h"

#include "base/crypto.h"

namespace aid::documents {
namespace {

// Each version has a key of its own, so a nonce is never used twice under one.
Digest key_for(std::string_view key, VersionId version) {
  return hmac_sha256(key, "password of " + version.text());
}

}  // namespace

Result<std::string> password_key(std::string setting) {
  constexpr std::size_t kShortest = 32;
  if (!setting.empty() && setting.size() < kShortest) {
    return fail(
        Fault::kInvalid, "invalid_setting",
        "AID_PASSWORD_KEY needs at least 32 characters: make one with `openssl rand -hex 32`");
  }
  return setting;
}

std::string seal_password(std::string_view key, VersionId version, std::string_view password) {
  std::string padded(password);
  padded.resize(kLongestPassword, '\0');
  return seal(key_for(key, version), padded);
}

std::optional<std::string> unseal_password(std::string_view key, VersionId version,
                                           std::string_view sealed) {
  auto password = unseal(key_for(key, version), sealed);
  if (password) {
    password->resize(password->find_last_not_of('\0') + 1);
  }
  return password;
}

}  // namespace aid::documents
