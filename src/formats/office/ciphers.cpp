#include "formats/office/ciphers.h"

#include <openssl/evp.h>
#include <openssl/rc4.h>

namespace aid::formats {
namespace {

unsigned char* writable(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

}  // namespace

// The system's configuration could forbid MD5, which here protects nothing.
void prepare_ciphers() {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
}

Hash::Hash(const std::string& name)
    : algorithm_(EVP_MD_fetch(nullptr, name.c_str(), nullptr), EVP_MD_free),
      context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {}

std::string Hash::operator()(Bytes first, Bytes second) const {
  std::string digest(EVP_MAX_MD_SIZE, '\0');
  unsigned size = 0;
  if (algorithm_ && EVP_DigestInit_ex2(context_.get(), algorithm_.get(), nullptr) == 1) {
    EVP_DigestUpdate(context_.get(), first.data(), first.size());
    EVP_DigestUpdate(context_.get(), second.data(), second.size());
    EVP_DigestFinal_ex(context_.get(), writable(digest), &size);
  }
  digest.resize(size);
  return digest;
}

std::string decrypt_aes(Bytes key, Bytes vector, Bytes blocks) {
  constexpr std::size_t kBlockSize = 16;
  const std::string name =
      "AES-" + std::to_string(8 * key.size()) + (vector.empty() ? "-ECB" : "-CBC");
  const std::unique_ptr<EVP_CIPHER, void (*)(EVP_CIPHER*)> cipher(
      EVP_CIPHER_fetch(nullptr, name.c_str(), nullptr), EVP_CIPHER_free);
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> context(EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free);
  std::string plain(blocks.size() + kBlockSize, '\0');
  int size = 0;
  if (cipher && (vector.empty() || vector.size() >= kBlockSize) &&
      EVP_DecryptInit_ex2(context.get(), cipher.get(), unsigned_data(key), unsigned_data(vector),
                          nullptr) == 1) {
    EVP_CIPHER_CTX_set_padding(context.get(), 0);
    EVP_DecryptUpdate(context.get(), writable(plain), &size, unsigned_data(blocks),
                      static_cast<int>(blocks.size()));
  }
  plain.resize(size);
  return plain;
}

std::string rc4(Bytes key, Bytes bytes) {
  RC4_KEY state;
  RC4_set_key(&state, static_cast<int>(key.size()), unsigned_data(key));
  std::string result(bytes.size(), '\0');
  RC4(&state, bytes.size(), unsigned_data(bytes), writable(result));
  return result;
}

}  // namespace aid::formats
