#pragma once

#include <cstddef>

#include "formats/container.h"

namespace aid::formats {

inline constexpr Bytes kPdfHeader = "%PDF-";
// A document that a reader can open has at least one of these.
inline constexpr Bytes kPdfRoot = "/Root";
inline constexpr Bytes kPdfTrailer = "trailer";
inline constexpr Bytes kPdfTableOffset = "startxref";
// Readers look this far for the header.
inline constexpr std::size_t kLatestPdfHeader = 1024;

// syntax.cpp
// Whether the header is followed by objects, as it is not in a text that only mentions it.
[[nodiscard]] bool starts_a_pdf(Bytes bytes);
[[nodiscard]] bool is_pdf_behind_other_bytes(Bytes bytes);
[[nodiscard]] bool names_a_pdf_root(Bytes bytes);
[[nodiscard]] bool is_pdf_trailer(Bytes bytes);
// A stream that no cross-reference names, such as one of an earlier revision.
[[nodiscard]] bool is_stray_pdf_stream(Bytes bytes);
void open_stray_pdf_stream(Bytes bytes, Container& container);

// pdf.cpp
void open_pdf(Bytes bytes, Container& container);
// Makes a document inside other bytes a part, so that what is known of it says nothing of them.
void carve_pdf(Bytes bytes, Container& container);
// Several readers do without the header. `bytes` start in its trailer.
void open_pdf_without_header(Bytes bytes, Container& container);

}  // namespace aid::formats
