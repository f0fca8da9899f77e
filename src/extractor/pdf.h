#pragma once

#include <string_view>

#include "extractor/ocr.h"

namespace aid::extractor {

// Has Poppler read its configuration and list the fonts, which a confined child cannot.
void prepare_pdf();

// The text layer of each page, and by OCR what a page with little text shows besides. A form feed
// separates pages.
void extract_pdf(std::string_view file, Ocr& ocr, Extraction& extraction);

}  // namespace aid::extractor
