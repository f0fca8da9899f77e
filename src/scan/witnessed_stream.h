#pragma once

#include <optional>

#include "base/crypto.h"
#include "capacity/claimant.h"
#include "contracts/byte_stream.h"

namespace aid::scan {

// The stream that an engine gets. It sees how far it is read, and ends an abandoned attempt.
class WitnessedStream final : public SizedStream {
 public:
  WitnessedStream(SizedStream& content, const capacity::Claimant& claimant, bool takes_digest)
      : content_(content), claimant_(claimant) {
    if (takes_digest) {
      hasher_.emplace();
    }
  }

  [[nodiscard]] std::uint64_t size() const override { return content_.size(); }

  Result<std::size_t> read(std::span<char> buffer) override {
    AID_TRY(claimant_.check());
    if (has_ended_ || buffer.empty()) {
      return 0;
    }
    AID_LET(size, content_.read(buffer));
    has_ended_ = size == 0;
    if (hasher_) {
      hasher_->update({buffer.data(), size});
    }
    return size;
  }

  void rewind() override {
    content_.rewind();
    has_ended_ = false;
    if (hasher_) {
      hasher_.emplace();
    }
  }

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  // Empty unless it takes one, and was read to its end. Call once.
  [[nodiscard]] std::string digest() {
    return hasher_ && has_ended_ ? hasher_->finish().hex() : "";
  }

 private:
  SizedStream& content_;
  const capacity::Claimant& claimant_;
  std::optional<Hasher> hasher_;
  bool has_ended_ = false;
};

}  // namespace aid::scan
