#pragma once

#include <cstdint>
#include <functional>

#include "inspector/bytes.h"

namespace aid::inspector {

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

// Takes decoded bytes. False stops the decoding.
using Sink = std::function<bool(Bytes)>;

struct Decoded {
  // Whether the stream came to its own end, with the right checksum.
  bool whole = false;
  std::size_t consumed = 0;
  // It may well be sound, and decode for somebody with more.
  bool lacks_memory = false;
};

// Decodes the one stream at the start of `header` followed by `input`, wherever that ends.
// `consumed` counts within `input`.
Decoded decode(Codec codec, Bytes input, const Sink& sink, Bytes header = {});

}  // namespace aid::inspector
