#include "base/crypto.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "base/encoding.h"
#include "base/log.h"

namespace aid {

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  ensure(RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)) == 1,
         "the random generator works");
  return bytes;
}

std::string Digest::hex() const {
  return to_hex(bytes);
}

Hasher::Hasher(Algorithm algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  const EVP_MD* method = algorithm == Algorithm::kSha256 ? EVP_sha256() : EVP_sha512();
  ensure(context_ && EVP_DigestInit_ex(context_.get(), method, nullptr) == 1, "SHA-2 is available");
}

void Hasher::update(std::string_view bytes) {
  ensure(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1, "hashing works");
}

Digest Hasher::finish() {
  std::string bytes(EVP_MAX_MD_SIZE, '\0');
  unsigned size = 0;
  ensure(EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(bytes.data()),
                            &size) == 1,
         "hashing works");
  bytes.resize(size);
  return {bytes};
}

Digest sha256(std::string_view bytes) {
  Hasher hasher;
  hasher.update(bytes);
  return hasher.finish();
}

Digest hmac_sha256(std::string_view key, std::string_view bytes) {
  std::string code(EVP_MAX_MD_SIZE, '\0');
  unsigned size = 0;
  ensure(HMAC(EVP_sha256(), key.begin(), static_cast<int>(key.size()),
              reinterpret_cast<const unsigned char*>(bytes.begin()), bytes.size(),
              reinterpret_cast<unsigned char*>(code.data()), &size) != nullptr,
         "HMAC works");
  code.resize(size);
  return {code};
}

}  // namespace aid
