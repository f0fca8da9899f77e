#pragma once

#include <cstdint>

#include "formats/bytes.h"
#include "formats/protocol.h"

namespace aid::formats {

enum class Codec : std::uint8_t {
  kDeflate,
  kZlib,
  kGzip,
  kBzip2,
  kXz,
  kLzma,
  kLzip,
  kZstd,
  kBrotli,
};

struct Decoded {
  // Whether the stream came to its own end, with the right checksum.
  bool whole = false;
  std::size_t consumed = 0;
  // It may well be sound, and decode for somebody with more.
  bool lacks_memory = false;

  [[nodiscard]] Obstacle obstacle() const {
    if (lacks_memory) {
      return Obstacle::kTooLarge;
    }
    return whole ? Obstacle::kNone : Obstacle::kDamaged;
  }
};

// Decodes the one stream at the start of `header` followed by `input`, wherever that ends.
// `consumed` counts within `input`.
Decoded decode(Codec codec, Bytes input, const Sink& sink, Bytes header = {});

}  // namespace aid::formats
