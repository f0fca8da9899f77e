#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace aid {

// From the operating system's generator: fit for secrets.
[[nodiscard]] std::string random_bytes(std::size_t count);

struct Digest {
  std::string bytes;

  [[nodiscard]] std::string hex() const;
  bool operator==(const Digest&) const = default;
};

class Hasher {
 public:
  // SHA-1 only finds accidents. It is here because tus requires it as a checksum.
  enum class Algorithm : std::uint8_t { kSha256, kSha512, kSha1 };

  explicit Hasher(Algorithm algorithm = Algorithm::kSha256);

  void update(std::string_view bytes);
  // Call once.
  [[nodiscard]] Digest finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

[[nodiscard]] Digest sha256(std::string_view bytes);
[[nodiscard]] Digest hmac_sha256(std::string_view key, std::string_view bytes);

// AES-256-GCM, with a random nonce in front and the tag behind.
[[nodiscard]] std::string seal(const Digest& key, std::string_view plain);
// Empty unless it was sealed under this key.
[[nodiscard]] std::optional<std::string> unseal(const Digest& key, std::string_view sealed);

}  // namespace aid
