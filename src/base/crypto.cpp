#include "base/crypto.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <array>

#include "base/encoding.h"
#include "base/log.h"

namespace aid {
namespace {

constexpr std::size_t kNonceSize = 12;
constexpr int kTagSize = 16;

// Encrypts or decrypts `text` where it lies. Writes the tag, or checks it.
bool run_gcm(bool encrypts, const Digest& key, std::string_view nonce, std::string& text,
             std::string& tag) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> context(EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free);
  auto* bytes = reinterpret_cast<unsigned char*>(text.data());
  int size = 0;
  return key.bytes.size() == 32 &&
         EVP_CipherInit_ex(context.get(), EVP_aes_256_gcm(), nullptr,
                           reinterpret_cast<const unsigned char*>(key.bytes.data()),
                           reinterpret_cast<const unsigned char*>(nonce.begin()),
                           encrypts ? 1 : 0) == 1 &&
         EVP_CipherUpdate(context.get(), bytes, &size, bytes, static_cast<int>(text.size())) == 1 &&
         (encrypts ||
          EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_GCM_SET_TAG, kTagSize, tag.data()) == 1) &&
         EVP_CipherFinal_ex(context.get(), bytes, &size) == 1 &&
         (!encrypts ||
          EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_GCM_GET_TAG, kTagSize, tag.data()) == 1);
}

}  // namespace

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
  constexpr std::array kMethods{EVP_sha256, EVP_sha512, EVP_sha1};
  const EVP_MD* method = kMethods.at(static_cast<std::size_t>(algorithm))();
  ensure(context_ && EVP_DigestInit_ex(context_.get(), method, nullptr) == 1,
         "the digest is available");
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

std::string seal(const Digest& key, std::string_view plain) {
  const std::string nonce = random_bytes(kNonceSize);
  std::string text(plain);
  std::string tag(kTagSize, '\0');
  ensure(run_gcm(true, key, nonce, text, tag), "AES-GCM works");
  return nonce + text + tag;
}

std::optional<std::string> unseal(const Digest& key, std::string_view sealed) {
  if (sealed.size() < kNonceSize + kTagSize) {
    return std::nullopt;
  }
  std::string text(sealed.substr(kNonceSize, sealed.size() - kNonceSize - kTagSize));
  std::string tag(sealed.substr(sealed.size() - kTagSize));
  return run_gcm(false, key, sealed.substr(0, kNonceSize), text, tag) ? std::optional(text)
                                                                      : std::nullopt;
}

}  // namespace aid
