#pragma once

#include "formats/bytes.h"
#include "formats/finding.h"

// What a part holds, read from its own bytes. A format that has to be opened for that reports its
// findings itself, through Container::find.
namespace aid::formats {

class PartTree;

// find_all.cpp: adds to the findings of every part.
void find_all(PartTree& tree);

// starts.cpp: programs, shortcuts and script files, and formulas in a table of text.
[[nodiscard]] Findings find_in_plain_file(Bytes bytes, bool is_guess);
// Text in one byte or in two for each character, as far as it is ASCII.
[[nodiscard]] std::string without_zeros(Bytes bytes);

// markup.cpp: HTML, SVG and the XML of office documents.
enum class Markup : std::uint8_t { kAny, kPage, kOfADocument };
[[nodiscard]] Findings find_in_markup(Bytes bytes, Markup kind);
// No program writes one, but every parser reads it.
[[nodiscard]] bool has_escaped_namespace(Bytes xml);

// office_xml.cpp
[[nodiscard]] Findings find_in_office_xml(Bytes xml, bool is_of_a_document);

// fields.cpp: Word's fields, in each of its formats.
// Whether a path or a URL names another machine.
[[nodiscard]] bool is_remote(Bytes location);
[[nodiscard]] Findings find_in_field(Bytes instruction);
[[nodiscard]] Findings find_in_rtf(Bytes bytes);

// records.cpp: the main streams of .doc, .xls and .ppt files.
[[nodiscard]] Findings find_in_word_streams(Bytes document, Bytes table);
[[nodiscard]] Findings find_in_workbook(Bytes records);
[[nodiscard]] Findings find_in_presentation(Bytes records);

// pdf_scripts.cpp
// Whether a script only calls Acrobat's own functions for the format of a field, with literals.
[[nodiscard]] bool is_stock_formatting(Bytes script);
// These two look at a PDF's bytes as they are.
[[nodiscard]] bool spells_out_a_script_action(Bytes pdf);
[[nodiscard]] bool has_form_script(Bytes xfa);

// patterns.cpp: a regular expression on bytes that ignores case, and takes linear time.
[[nodiscard]] bool matches(Bytes bytes, const std::string& pattern);

}  // namespace aid::formats
