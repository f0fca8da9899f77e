#pragma once

#include <vector>

#include "formats/coverage.h"

// What can be told of a PDF from its bytes, whatever its cross-references say.
namespace aid::formats::pdf {

// Up to where another document starts, once this one has ended.
[[nodiscard]] Bytes first_document(Bytes bytes);

// Where each encryption dictionary that a trailer may refer to names its security handler. It
// searches the bytes that are not in `streams`.
[[nodiscard]] std::vector<std::size_t> find_encryption(Bytes bytes, const Coverage& streams);

}  // namespace aid::formats::pdf
