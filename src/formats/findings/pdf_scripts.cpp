#include "formats/findings/findings.h"

namespace aid::formats {

bool is_stock_formatting(Bytes script) {
  const std::string literal =
      R"((?:-?[0-9]*\.?[0-9]+|true|false|"(?:[^"\\\r\n]|\\.)*"|'(?:[^'\\\r\n]|\\.)*'))";
  const auto list_of = [](const std::string& item) {
    return R"(\s*(?:)" + item + R"(\s*(?:,\s*)" + item + R"(\s*)*)?)";
  };
  const std::string argument = "(?:" + literal + R"(|new\s+Array\s*\()" + list_of(literal) +
                               R"(\)|\[)" + list_of(literal) + R"(\]))";
  const std::string function =
      "(?:AF(?:Date|Time|Number|Percent|Special)_(?:Format|Keystroke)(?:Ex)?|AFRange_Validate|"
      "AFSimple_Calculate)";
  // Some writers end a script with a zero byte.
  return matches(script, R"(^[\s;\x00]*(?:)" + function + R"(\s*\()" + list_of(argument) +
                             R"(\)[\s;\x00]*)*$)");
}

bool spells_out_a_script_action(Bytes pdf) {
  return (pdf.contains("/JavaScript") || pdf.contains("/Launch")) &&
         matches(pdf, R"((?-i)/S\s*/(?:JavaScript|Launch)[\s/>])");
}

// Adobe's designer puts an empty element of this name into a form's configuration.
bool has_form_script(Bytes xfa) {
  return matches(without_zeros(xfa),
                 R"((?-i)<(?:[\w.-]+:)?script(?:\s(?:[^>]*[^/>])?)?>\s*(?:[^<\s]|<!))");
}

}  // namespace aid::formats
