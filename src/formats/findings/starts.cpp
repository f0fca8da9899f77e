#include "base/text.h"
#include "formats/findings/findings.h"
#include "formats/programs/programs.h"

namespace aid::formats {
namespace {

bool is_script_file(Bytes bytes) {
  const std::string start = to_lower(trim(without_byte_order_mark(slice(bytes, 0, 64))));
  return bytes.starts_with("L\0\0\0\1\x14\2\0"sv) || start.starts_with("#!/") ||
         start.starts_with("#! /") || start.starts_with("<?php") ||
         start.starts_with("@echo off") || start.starts_with("[internetshortcut]") ||
         start.starts_with("#@~^");
}

// A spreadsheet that opens a table of text takes a cell like =cmd|'/c calc'!A0 for a DDE call.
bool has_dde_formula(Bytes text) {
  constexpr std::size_t kReach = 256;
  const std::string narrow = text.starts_with("\xff\xfe") ? without_zeros(text.substr(2)) : "";
  text = narrow.empty() ? without_byte_order_mark(text) : narrow;
  if (slice(text, 0, 1024).contains('\0')) {
    return false;
  }
  for (std::size_t bar = 0; (bar = text.find('|', bar)) != Bytes::npos; ++bar) {
    if (!trim(slice(text, bar + 1, 16)).starts_with('\'')) {
      continue;
    }
    const Bytes before = text.substr(bar - std::min(bar, kReach), std::min(bar, kReach));
    const Bytes cell = trim(before.substr(before.find_last_of(",;\t\r\n\"") + 1));
    const Bytes after = slice(text, bar, 4 * kReach);
    if (cell.size() > 1 && "=+-@"sv.contains(cell.front()) && is_alphanumeric(cell.back()) &&
        after.substr(0, after.find('\n')).contains("'!")) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::string without_zeros(Bytes bytes) {
  std::string text(bytes);
  std::erase(text, '\0');
  return text;
}

Findings find_in_plain_file(Bytes bytes, bool is_guess) {
  const bool is_script = !is_guess && (is_script_file(bytes) || has_dde_formula(bytes));
  // The spreadsheet format SYLK marks a macro sheet with this option.
  const bool has_macro_sheet = bytes.starts_with("ID;P") && bytes.contains("\nO;E");
  return Findings::when(has_macro_sheet, Finding::kMacro) |
         Findings::when(has_program_header(bytes), Finding::kProgram) |
         Findings::when(is_script, Finding::kScript);
}

}  // namespace aid::formats
