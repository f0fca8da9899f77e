#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

// The endings of names, as Windows and browsers read them. Both a child and its parent use these.
namespace aid::formats {

inline constexpr std::string_view kScriptExtensions =
    " bat cmd ps1 psm1 psd1 js jse mjs vbs vbe vb wsf wsh wsc sct hta lnk url scf website reg msc "
    "application appref-ms settingcontent-ms library-ms search-ms desktop command applescript scpt "
    "php phtml phar jsp jspx aspx ashx jnlp iqy dqy oqy rqy ";
inline constexpr std::string_view kProgramExtensions =
    " exe scr pif dll cpl ocx xll msi msp msix appx jar apk ";

// In lower case, without its folder, and without the dots, spaces and stream name that Windows
// drops.
[[nodiscard]] inline std::string plain_name_of(std::string_view path) {
  std::string name = to_lower(path.substr(path.find_last_of("/\\") + 1));
  name.resize(std::min(name.size(), name.rfind("::$")));
  name.resize(name.find_last_not_of(". \t") + 1);
  return name;
}

// Empty if it has none.
[[nodiscard]] inline std::string extension_of(std::string_view path) {
  const std::string name = plain_name_of(path);
  const std::size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(dot + 1);
}

// `words` has a space before and after each word.
[[nodiscard]] inline bool is_among(std::string_view word, std::string_view words) {
  return !word.empty() && !word.contains(' ') && words.contains(' ' + std::string(word) + ' ');
}

// Whether a browser would show a file of this name as a page, whatever it starts with.
[[nodiscard]] inline bool is_name_of_a_page(std::string_view path) {
  return is_among(extension_of(path), " htm html shtml shtm xht xhtml svg svgz ");
}

}  // namespace aid::formats
