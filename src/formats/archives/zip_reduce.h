#pragma once

#include "formats/compression/decoders.h"

namespace aid::formats::zip {

// The methods 2 to 5 of the first PKZIP, which no kept library reads. `factor` is the method less
// one. The stream has no end of its own, so it stops at `size`.
[[nodiscard]] Decoded unreduce(Bytes data, unsigned factor, std::uint64_t size, const Sink& sink);

}  // namespace aid::formats::zip
