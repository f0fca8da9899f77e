#include <glib.h>

#include "base/text.h"
#include "formats/file_names.h"
#include "formats/findings/findings.h"

namespace aid::formats {
namespace {

constexpr std::size_t kLongestInstruction = 2048;

// A short group that readers do not show, such as a bookmark. Empty if it holds further groups.
Bytes hidden_group(Bytes rtf) {
  const Bytes start = slice(rtf, 0, 256);
  const Bytes group = start.substr(0, start.find_first_of("{}", 1) + 1);
  return group.ends_with('}') && !group.contains("\\fldinst") && !group.contains("\\template")
             ? group
             : Bytes();
}

// Adds the character that a control stands for, if any. Returns the control's length.
std::size_t read_control(Bytes rtf, std::string& text) {
  const char next = rtf.size() > 1 ? rtf[1] : '\0';
  if (next == '\'' && rtf.size() >= 4) {
    text += static_cast<char>(g_ascii_xdigit_value(rtf[2]) * 16 + g_ascii_xdigit_value(rtf[3]));
    return 4;
  }
  if (!is_alphanumeric(next)) {
    text.append(next == '\\' ? 1 : 0, next);
    return 2;
  }
  const Bytes word = rtf.substr(1, rtf.find_first_of("\\{} ?\r\n", 1) - 1);
  std::size_t length = 1 + word.size();
  // A character by its number, which may be negative, and one that stands in for it.
  if (const auto number = parse_unsigned(slice(word, word.starts_with("u-") ? 2 : 1));
      word[0] == 'u' && number) {
    text += static_cast<char>(word[1] == '-' ? 0x10000 - *number : *number);
    length += has_at(rtf, length, "?") ? 1 : 0;
  }
  return length + (has_at(rtf, length, " ") ? 1 : 0);
}

// Reads the text of an RTF group, from just behind its control word. Moves `rtf` past what it read.
std::string take_rtf_text(Bytes& rtf) {
  std::string text;
  // A field or a template within is read as one of its own.
  for (int depth = 0; !rtf.empty() && depth >= 0 && text.size() < kLongestInstruction &&
                      !rtf.starts_with("\\fldinst") && !rtf.starts_with("\\template");) {
    std::size_t length = 1;
    if (const Bytes hidden = rtf.starts_with("{\\*") ? hidden_group(rtf) : Bytes();
        !hidden.empty()) {
      length = hidden.size();
    } else if (rtf[0] == '{' || rtf[0] == '}') {
      depth += rtf[0] == '{' ? 1 : -1;
    } else if (rtf[0] == '\\') {
      length = read_control(rtf, text);
    } else if (!"\r\n"sv.contains(rtf[0]) && (rtf[0] != ' ' || !text.ends_with(' '))) {
      text += rtf[0];
    }
    rtf = slice(rtf, length);
  }
  return text;
}

}  // namespace

bool is_remote(Bytes location) {
  const std::string path =
      replace_all(replace_all(to_lower(trim(location)), "%5c", "/"), "\\", "/");
  const auto [scheme, rest] = cut(path, ':');
  if (scheme == "file") {
    const std::size_t slashes = rest.find_first_not_of('/');
    // Word for the Mac writes four slashes before a path on its own disk.
    const Bytes host = cut(slice(rest, slashes), '/').first;
    return (slashes == 2 || slashes > 3) && !host.ends_with(':') &&
           !is_among(host, " localhost users volumes private applications library ");
  }
  // One letter is a drive, and an old Mac puts a colon behind each folder.
  return path.starts_with("//") ||
         (scheme.size() > 1 && !scheme.contains('/') && !scheme.contains(' ') &&
          (rest.starts_with('/') || rest.contains(":/") || scheme.starts_with("ms-")));
}

Findings find_in_field(Bytes instruction) {
  const std::string text = to_lower(on_one_line(instruction));
  const std::string keyword = text.substr(0, text.find_first_of(" \"\\"));
  const Bytes arguments = trim(slice(text, keyword.size()));
  const auto is_of_remote = [&](Bytes word) {
    return is_remote(replace_all(std::string(word), "\"", ""));
  };
  // Without \d the picture is stored in the document, as it is for any that was pasted from the
  // web.
  const bool fetches_picture = is_among(keyword, " includepicture import ") &&
                               text.contains(" \\d") &&
                               std::ranges::any_of(split(arguments, ' '), is_of_remote);
  return Findings::when(is_among(keyword, " dde ddeauto "), Finding::kScript) |
         Findings::when(fetches_picture || is_among(keyword, " includetext include link database "),
                        Finding::kExternalContent);
}

Findings find_in_rtf(Bytes bytes) {
  Findings findings = Findings::when(bytes.contains("\\objdata"), Finding::kEmbeddedFile) |
                      Findings::when(bytes.contains("\\objautlink") || bytes.contains("\\objlink"),
                                     Finding::kExternalContent);
  for (const Bytes word : {"\\fldinst"sv, "\\template"sv}) {
    for (Bytes rest = bytes; !(rest = slice(rest, rest.find(word))).empty();) {
      rest = slice(rest, word.size());
      const std::string text = take_rtf_text(rest);
      findings |= word == "\\fldinst" ? find_in_field(text)
                                      : Findings::when(is_remote(text), Finding::kExternalContent);
    }
  }
  return findings;
}

}  // namespace aid::formats
