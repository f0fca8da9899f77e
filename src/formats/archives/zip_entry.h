#pragma once

#include <optional>

#include "formats/archives/zip_directory.h"
#include "formats/compression/decoders.h"

namespace aid::formats::zip {

// Decodes an entry that is not encrypted. Empty for a method that only 7-Zip has.
std::optional<Decoded> decode_entry(const Entry& entry, const Sink& sink);

}  // namespace aid::formats::zip
