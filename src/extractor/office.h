#pragma once

#include <string_view>

#include "extractor/extraction.h"

namespace aid::extractor {

// The text of a DOCX, XLSX, PPTX or OpenDocument file, and the thumbnail that it carries, if any.
// It goes by the parts of the archive and not by its media type.
void extract_office(std::string_view file, Extraction& extraction);

}  // namespace aid::extractor
