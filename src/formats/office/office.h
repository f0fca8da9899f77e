#pragma once

#include "formats/container.h"

namespace aid::formats {

inline constexpr Bytes kCompoundFile = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

// compound_file.cpp: the container of .doc, .xls, .ppt, .msg and .msi.
void prepare_compound_files();
void open_compound_file(Bytes bytes, Container& container);

// packaged_file.cpp: a file of any kind that somebody has dropped into a document.
void open_packaged_file(Bytes bytes, Container& container);

// rtf.cpp
void open_rtf_object(Bytes bytes, Container& container);
// The body of an Outlook message.
void open_compressed_rtf(Bytes bytes, Container& container);

}  // namespace aid::formats
