#pragma once

#include <cstdint>
#include <string>

#include "contracts/byte_stream.h"

// Harmless files whose right verdict is known.
namespace aid::adapters {

inline constexpr std::string_view kHarmlessProbe = "A harmless probe from AID.\n";

// The test string that every antivirus product reports.
[[nodiscard]] const std::string& eicar();

// A signature for exactly this content, named kLabelPrefix and a version, tells which custom
// signatures a clamd has loaded. clamd itself reports a version only for the official ones.
inline constexpr std::string_view kLabelProbe = "Which custom signatures are loaded? (AID)\n";
inline constexpr std::string_view kLabelPrefix = "AID.Signatures.";

[[nodiscard]] std::string encrypted_zip();
// EICAR behind an encrypted archive. A scanner that reports the archive has stopped there.
[[nodiscard]] std::string eicar_behind_encryption();
// Nested deeper than clamd can be set to go.
[[nodiscard]] std::string bottomless_zip();

// `head`, then zeros, then `tail`.
class ProbeStream final : public SizedStream {
 public:
  explicit ProbeStream(std::string head, std::uint64_t zeros = 0, std::string tail = {})
      : head_(std::move(head)), zeros_(zeros), tail_(std::move(tail)) {}

  [[nodiscard]] std::uint64_t size() const override { return head_.size() + zeros_ + tail_.size(); }
  [[nodiscard]] Result<std::size_t> read(std::span<char> buffer) override;
  void rewind() override { offset_ = 0; }

 private:
  std::string head_;
  std::uint64_t zeros_;
  std::string tail_;
  std::uint64_t offset_ = 0;
};

// A tar archive of about `size` bytes, with EICAR as the last of its members, which are at least
// two.
[[nodiscard]] ProbeStream eicar_at_the_end(std::uint64_t size, std::size_t members = 2);

}  // namespace aid::adapters
