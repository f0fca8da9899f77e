#include "formats/programs/programs.h"

namespace aid::formats {
namespace {

Bytes pe_header_of(Bytes bytes) {
  return slice(bytes, number_at(bytes, 60, 4));
}

}  // namespace

bool is_program(Bytes bytes) {
  return is_windows_program(bytes) || bytes.starts_with("\177ELF") ||
         bytes.starts_with("\xcf\xfa\xed\xfe");
}

bool has_program_header(Bytes bytes) {
  const std::uint64_t magic = number_at(bytes, 0, 4);
  const bool is_elf = bytes.starts_with("\177ELF") && number_at(bytes, 4, 1) - 1 < 2;
  // In either byte order, for 32 or 64 bits.
  const bool is_mach_o = (magic | 1U) == 0xFEEDFACF || (magic | 1U << 24U) == 0xCFFAEDFE;
  // Also the start of a Java class.
  const bool is_universal = bytes.starts_with("\xca\xfe\xba\xbe\0"sv);
  return is_windows_program(bytes) || is_elf || is_mach_o || is_universal ||
         bytes.starts_with("dex\n0");
}

bool is_windows_program(Bytes bytes) {
  return bytes.starts_with("MZ") && pe_header_of(bytes).starts_with("PE\0\0"sv);
}

void carve_windows_program(Bytes bytes, Container& container) {
  constexpr std::uint64_t kSectionSize = 40;
  if (bytes.begin() == container.surroundings().begin()) {
    return;
  }
  const Bytes header = pe_header_of(bytes);
  const Bytes sections =
      slice(header, 24 + number_at(header, 20, 2), kSectionSize * number_at(header, 6, 2));
  std::uint64_t size = sections.end() - bytes.begin();
  for (Bytes rest = sections; !rest.empty(); rest = slice(rest, kSectionSize)) {
    size = std::max(size, number_at(rest, 16, 4) + number_at(rest, 20, 4));
  }
  container.add_slice(slice(bytes, 0, size), true);
}

}  // namespace aid::formats
