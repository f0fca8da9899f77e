#pragma once

#include <vector>

#include "formats/coverage.h"

// What can be told of a PDF from its bytes, whatever its cross-references say.
namespace aid::formats::pdf {

// Up to where another document starts, once this one has ended.
[[nodiscard]] Bytes first_document(Bytes bytes);

struct EncryptionMarks {
  // Whether any trailer has /Encrypt.
  bool is_asked_for = false;
  // Where each encryption dictionary names its security handler.
  std::vector<std::size_t> dictionaries;
};

// Searches the bytes that are not in `streams`.
[[nodiscard]] EncryptionMarks find_encryption(Bytes bytes, const Coverage& streams);

}  // namespace aid::formats::pdf
