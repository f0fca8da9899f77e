// The layouts are those of MS-DOC, MS-XLS and MS-PPT.
#include "formats/findings/findings.h"

namespace aid::formats {
namespace {

// The second of the strings that are associated with a document.
std::string template_of(Bytes document, Bytes table) {
  constexpr std::uint64_t kPlaceOfAssociations = 0x19A;
  const Bytes strings = slice(table, number_at(document, kPlaceOfAssociations, 4) + 6,
                              number_at(document, kPlaceOfAssociations + 4, 4));
  const Bytes second = slice(strings, 2 + 2 * number_at(strings, 0, 2));
  return without_zeros(slice(second, 2, 2 * number_at(second, 0, 2)));
}

}  // namespace

Findings find_in_word_streams(Bytes document, Bytes table) {
  constexpr std::size_t kLongestField = 4096;
  constexpr char kFieldBegins = '\x13';
  Findings findings =
      Findings::when(is_remote(template_of(document, table)), Finding::kExternalContent);
  for (Bytes rest = document; !(rest = slice(rest, rest.find(kFieldBegins))).empty();) {
    rest = slice(rest, 1);
    const Bytes field = slice(rest, 0, kLongestField);
    const std::string instruction =
        without_zeros(field.substr(0, field.find_first_of("\x13\x14\x15")));
    // The stream holds other things than text, in which a short keyword could turn up by chance.
    findings |= instruction.contains(' ') ? find_in_field(instruction) : Findings();
  }
  return findings;
}

Findings find_in_workbook(Bytes records) {
  enum Record : std::uint16_t {
    kExternalName = 0x23,
    kSheet = 0x85,
    kQuery = 0xDC,
    kSupportingBook = 0x1AE,
    kSubstream = 0x809,
    kConnection = 0x876,
  };
  constexpr std::uint64_t kLongestPath = 0xFF;
  constexpr std::uint64_t kIsOleLink = 0x10;
  Findings findings;
  bool is_in_link = false;
  for (; !records.empty(); records = slice(records, 4 + number_at(records, 2, 2))) {
    const Bytes body = slice(records, 4, number_at(records, 2, 2));
    switch (number_at(records, 0, 2)) {
      case kSheet:
        findings |= Findings::when(number_at(body, 5, 1) == 1, Finding::kMacro);
        break;
      case kSubstream:
        findings |= Findings::when(number_at(body, 2, 2) == 0x40, Finding::kMacro);
        break;
      case kQuery:
      case kConnection:
        findings |= Finding::kExternalContent;
        break;
      case kSupportingBook: {
        // A greater length stands for this workbook or for an add-in, and one character for none.
        const bool has_path = number_at(body, 2, 2) > 1 && number_at(body, 2, 2) <= kLongestPath;
        is_in_link = has_path && number_at(body, 0, 2) == 0;
        findings |= Findings::when(has_path && !is_in_link, Finding::kExternalContent);
        break;
      }
      case kExternalName:
        if (is_in_link) {
          findings |= (number_at(body, 0, 2) & kIsOleLink) != 0 ? Finding::kExternalContent
                                                                : Finding::kScript;
        }
        break;
      default:
        break;
    }
  }
  return findings;
}

Findings find_in_presentation(Bytes records) {
  constexpr std::uint64_t kEmbeddedObject = 0x0FCC;
  constexpr std::uint64_t kLinkedObject = 0x0FCE;
  constexpr std::uint64_t kControl = 0x0FEE;
  constexpr std::uint64_t kAction = 0x0FF3;
  constexpr std::uint64_t kRunsProgram = 2;
  Findings findings;
  while (!records.empty()) {
    const std::uint64_t type = number_at(records, 2, 2);
    findings |=
        Findings::when(type == kEmbeddedObject || type == kControl, Finding::kEmbeddedFile) |
        Findings::when(type == kLinkedObject, Finding::kExternalContent) |
        Findings::when(type == kAction && number_at(records, 16, 1) == kRunsProgram,
                       Finding::kScript);
    // The records in a container follow its header.
    const bool is_container = (number_at(records, 0, 1) & 0x0FU) == 0x0F;
    records = slice(records, 8 + (is_container ? 0 : number_at(records, 4, 4)));
  }
  return findings;
}

}  // namespace aid::formats
