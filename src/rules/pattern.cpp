#include "rules/pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <vector>

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"

namespace aid::rules {
namespace {

constexpr std::size_t kLongestPattern = 1000;
// A class such as \pL takes about 1,200.
constexpr int kMostInstructions = 8000;

std::string expression_of_set(std::string_view written) {
  std::string members = replace_all(replace_all(std::string(written), "\\", "\\\\"), "[", "\\[");
  members[0] = members[0] == '!' && members.size() > 1 ? '^' : members[0];
  return '[' + members + ']';
}

std::string expression_of_glob(std::string_view glob) {
  std::string expression = "(?is)\\A(?:";
  int open_braces = 0;
  for (std::size_t i = 0; i < glob.size(); ++i) {
    const char c = glob[i];
    if (const std::size_t end = glob.find(']', i + 2); c == '[' && end != std::string_view::npos) {
      expression += expression_of_set(glob.substr(i + 1, end - i - 1));
      i = end;
    } else if (c == '*' || c == '?') {
      expression += c == '*' ? ".*" : ".";
    } else if (c == '{' && glob.find('}', i) != std::string_view::npos) {
      ++open_braces;
      expression += "(?:";
    } else if (open_braces > 0 && (c == ',' || c == '}')) {
      open_braces -= c == '}' ? 1 : 0;
      expression += c == '}' ? ')' : '|';
    } else {
      i += c == '\\' && i + 1 < glob.size() ? 1 : 0;
      expression += RE2::QuoteMeta({&glob[i], 1});
    }
  }
  return expression + ")\\z";
}

}  // namespace

Result<Pattern> Pattern::compile(const json::Input& input, std::string written,
                                 const std::string& expression) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(2 * kMiB);
  Pattern pattern;
  pattern.written_ = std::move(written);
  pattern.compiled_ = std::make_shared<RE2>(expression, options);
  if (!pattern.compiled_->ok() && pattern.compiled_->error_code() != RE2::ErrorPatternTooLarge) {
    return input.refuse("is not a valid pattern: " +
                        tidy_text(replace_all(pattern.compiled_->error(), "(?m)", "")));
  }
  if (!pattern.compiled_->ok() || pattern.compiled_->ProgramSize() > kMostInstructions) {
    return input.refuse("is too complex: lower the counts in its {braces}");
  }
  return pattern;
}

Result<Pattern> Pattern::read(const json::Input& input) {
  const std::string_view written =
      input.value().is_string() ? std::string_view(input.value().get_string()) : "";
  if (written.empty() || count_characters(written) > kLongestPattern) {
    return input.refuse(fmt::format("must be a string of 1 to {} characters", kLongestPattern));
  }
  if (written.contains('\b') || written.contains('\0')) {
    return input.refuse(R"(holds a control character: in JSON, \b is written "\\b")");
  }
  // The text is tidied in the same way.
  return compile(input, std::string(written), "(?m)" + tidy_text(written));
}

Result<Pattern> Pattern::read_glob(const json::Input& input) {
  AID_LET(glob, input.label(kLongestPattern));
  return compile(input, glob, expression_of_glob(glob));
}

bool Pattern::matches(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

Result<int> Pattern::read_group(const json::Input& input) const {
  const int groups = compiled_->NumberOfCapturingGroups();
  if (input.is_null()) {
    return std::min(groups, 1);
  }
  const std::string name = input.value().is_string() ? std::string(input.value().get_string())
                                                     : json::serialize(input.value());
  if (const auto number = parse_unsigned(name); number && std::cmp_less_equal(*number, groups)) {
    return static_cast<int>(*number);
  }
  const auto& named = compiled_->NamedCapturingGroups();
  if (!named.contains(name)) {
    return input.refuse(fmt::format("names no group of the pattern, which has {}", groups));
  }
  return named.at(name);
}

std::optional<std::string_view> Pattern::capture(std::string_view text, int group) const {
  std::vector<re2::StringPiece> groups(group + 1);
  if (!compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, groups.data(),
                        group + 1) ||
      groups.back().data() == nullptr) {
    return std::nullopt;
  }
  return std::string_view(groups.back().data(), groups.back().size());
}

}  // namespace aid::rules
