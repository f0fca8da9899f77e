#pragma once

#include "formats/compression/decoders.h"
#include "formats/container.h"

// Formats that compress one stream of bytes.
namespace aid::formats {

[[nodiscard]] bool is_bzip2(Bytes bytes);
[[nodiscard]] bool is_gzip(Bytes bytes);
[[nodiscard]] bool is_lzma(Bytes bytes);
[[nodiscard]] bool is_lzma_of_unknown_size(Bytes bytes);
[[nodiscard]] bool is_zlib(Bytes bytes);

void open_stream(Codec codec, Bytes bytes, Container& container);
// Two bytes are no signature, so it counts only if a good piece decodes.
void open_zlib_within(Bytes bytes, Container& container);
// For codecs that have no signature: it counts as one if most of the bytes decode.
void try_unmarked_codecs(Bytes bytes, Container& container);

// OpenPGP's packet of compressed data, as in a file that is signed and not encrypted.
[[nodiscard]] bool is_pgp_packet(Bytes bytes);
void open_pgp_packet(Bytes bytes, Container& container);

// PowerPoint's record for an embedded file: its header, two sizes, and a zlib stream.
[[nodiscard]] bool is_slide_object(Bytes bytes);
void open_slide_object(Bytes bytes, Container& container);

}  // namespace aid::formats
