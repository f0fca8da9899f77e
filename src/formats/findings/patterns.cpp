#include <re2/re2.h>

#include <map>
#include <stdexcept>

#include "formats/findings/findings.h"

namespace aid::formats {

bool matches(Bytes bytes, const std::string& pattern) {
  static std::map<std::string, RE2> compiled;
  RE2::Options options(RE2::Latin1);
  options.set_case_sensitive(false);
  options.set_dot_nl(true);
  options.set_never_capture(true);
  const RE2& expression = compiled.try_emplace(pattern, pattern, options).first->second;
  if (!expression.ok()) {
    throw std::logic_error("a pattern does not compile");
  }
  return RE2::PartialMatch({bytes.data(), bytes.size()}, expression);
}

}  // namespace aid::formats
