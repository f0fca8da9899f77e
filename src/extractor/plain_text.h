#pragma once

#include <string_view>

#include "extractor/extraction.h"

namespace aid::extractor {

// Loads the converters for the usual encodings, which a confined child cannot.
void prepare_plain_text();

// Decodes text in whatever encoding it was saved. Unless `is_known_text`, only what has the look
// of UTF-16 counts as text.
void extract_plain_text(std::string_view file, bool is_known_text, Extraction& extraction);

}  // namespace aid::extractor
