// A page is searched with patterns and not parsed. Every "<" counts as the start of a tag, also in
// a comment, so it does not matter where a browser would take one to end.
#include <fmt/core.h>

#include "base/text.h"
#include "formats/findings/findings.h"

namespace aid::formats {
namespace {

// Only the ASCII of a text in UTF-16 matters here.
std::string narrowed(Bytes wide) {
  const bool is_big_endian = wide.starts_with('\xfe') || wide.starts_with('\0');
  std::string text;
  for (std::size_t at = wide.starts_with('\xfe') || wide.starts_with('\xff') ? 2 : 0;
       at + 1 < wide.size(); at += 2) {
    const char low = wide[at + (is_big_endian ? 1 : 0)];
    text += wide[at + (is_big_endian ? 0 : 1)] == 0 && low > 0 ? low : '?';
  }
  return text;
}

// The start of a tag, up to where the name of any of its attributes begins.
const std::string kUpToAnAttribute = R"(<[a-z_][^\s/>]*[\s/](?:[\s/]|[^\s/>][^\s/>=]*)"
                                     R"((?:[\s/]|\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>"'][^\s>]*\s)))*)";

// The scheme of a URL, in which a browser decodes references and skips line breaks and tabs.
std::string scheme_pattern(Bytes scheme) {
  const Bytes skipped = R"((?:[\t\r\n]|&tab;|&newline;|&#0*(?:9|10|13);?|&#x0*[9ad];?)*)";
  std::string pattern;
  for (const char letter : scheme) {
    const int upper = to_upper({&letter, 1}).front();
    pattern += fmt::format("(?:{0}|&#0*(?:{1}|{2});?|&#x0*(?:{1:x}|{2:x});?{3}){4}", letter,
                           int{letter}, upper, letter == ':' ? "|&colon;" : "", skipped);
  }
  return pattern;
}

bool has_script(Bytes page) {
  // Data for search engines, which shops also put into their mail.
  constexpr Bytes kDataBlock = R"(<script type="application/ld+json">)";
  const std::string without_data =
      page.contains(kDataBlock) ? replace_all(std::string(page), kDataBlock, "<p>") : "";
  page = without_data.empty() ? page : without_data;
  static const std::string kLink =
      R"((?:(?:[\w.-]+:)?href|src|action|formaction|data|to|from|by|values|content)\s*=\s*["']?)"
      R"((?:[^"'>]*;(?:\s*url\s*=\s*["']?)?)?(?:[\x00-\x20]|&#x?[0-9a-f]+;?|&tab;|&newline;)*)"
      "(?:" +
      scheme_pattern("javascript:") + '|' + scheme_pattern("vbscript:") + '|' +
      scheme_pattern("data:text/html") + ')';
  return matches(page, R"(<(?:[^\s/>:]+:)?(?:script|handler)[\s/>]|<hta:application)") ||
         matches(page, kUpToAnAttribute + R"((?:(?:on[a-z]{3,}|srcdoc)\s*=|)" + kLink + ')') ||
         // An entity can hold a tag or a scheme that no pattern sees in one piece.
         matches(
             page,
             R"(<!ENTITY\s+\S+\s+["'][^"']*(?:&#0*(?:[1-9]?[0-9]|1[01][0-9]|12[0-7]);|&#x0*[0-7]?[0-9a-f];|script:))");
}

bool is_page(Bytes text) {
  if (!text.starts_with("<?xml") &&
      matches(
          text,
          R"(<(?:!doctype html|html|head|body|meta|script|div|span|p|a|b|img|iframe|table|form|input|video|object|embed)[\s/>])")) {
    return true;
  }
  // OpenDocument as one file names the namespace of XHTML, and has an element "script" of its own.
  return matches(text, R"(<(?:[\w.-]+:)?svg[\s/>])") || has_escaped_namespace(text) ||
         (!matches(text, R"(^<\?xml[^>]*>\s*<office:document\s)") &&
          matches(text, R"(<html[\s/>]|w3\.org/(?:2000/svg|1999/xhtml))"));
}

}  // namespace

bool has_escaped_namespace(Bytes xml) {
  return xml.contains("&#") && matches(xml, R"(xmlns[^\s=]*\s*=\s*["'][^"']*&#)");
}

Findings find_in_markup(Bytes bytes, Markup kind) {
  const bool is_wide = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") ||
                       bytes.starts_with("<\0"sv) || bytes.starts_with("\0<"sv);
  const std::string narrow = is_wide ? narrowed(bytes) : "";
  const Bytes text = trim(is_wide ? narrow : without_byte_order_mark(bytes));
  const bool is_shown =
      kind == Markup::kPage || (kind == Markup::kAny && text.starts_with('<') && is_page(text));
  const bool has_external_entity =
      text.contains("<!ENTITY") &&
      matches(text, R"(<!ENTITY\s+(?:%\s+)?\S+\s+(?:SYSTEM|PUBLIC)\s)");
  const bool has_remote_style =
      text.contains("<?xml-stylesheet") &&
      matches(text, R"(<\?xml-stylesheet[^>]*href\s*=\s*["'](?:[a-z]+:)?//)");
  return Findings::when(is_shown && has_script(text), Finding::kScript) |
         Findings::when(has_external_entity || has_remote_style, Finding::kExternalContent) |
         (text.starts_with('<') ? find_in_office_xml(text, kind == Markup::kOfADocument)
                                : Findings());
}

}  // namespace aid::formats
