#pragma once

#include <memory>
#include <string>

#include "formats/bytes.h"

struct evp_md_st;
struct evp_md_ctx_st;

// What Office's encryption is made of.
namespace aid::formats {

void prepare_ciphers();

class Hash {
 public:
  // By OpenSSL's name for it. One that it does not know gives empty digests.
  explicit Hash(const std::string& name);

  [[nodiscard]] std::string operator()(Bytes first, Bytes second = {}) const;

 private:
  std::unique_ptr<evp_md_st, void (*)(evp_md_st*)> algorithm_;
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

// In CBC mode, or without a `vector` in ECB mode. Empty if the sizes do not fit.
[[nodiscard]] std::string decrypt_aes(Bytes key, Bytes vector, Bytes blocks);
[[nodiscard]] std::string rc4(Bytes key, Bytes bytes);

}  // namespace aid::formats
