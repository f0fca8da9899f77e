#pragma once

#include <qpdf/QPDFObjectHandle.hh>
#include <vector>

#include "formats/bytes.h"
#include "formats/finding.h"

namespace aid::formats::pdf {

// Takes every dictionary of a document, and the document's bytes.
[[nodiscard]] Findings find_in_objects(const std::vector<QPDFObjectHandle>& dictionaries,
                                       Bytes bytes);

}  // namespace aid::formats::pdf
