#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tenants/input.h"

namespace re2 {
class RE2;
}

namespace aid::rules {

// A tenant's pattern. Matching takes time in proportion to the text, whatever the pattern is.
class Pattern {
 public:
  // In RE2's syntax, with ^ and $ at the ends of each line.
  [[nodiscard]] static Result<Pattern> read(const json::Input& input);
  // For a whole name in any case, with *, ?, [a-z] and {a,b}.
  [[nodiscard]] static Result<Pattern> read_glob(const json::Input& input);

  [[nodiscard]] const std::string& written() const { return written_; }
  [[nodiscard]] bool matches(std::string_view text) const;

  // The group that a number or a name stands for. Without one it is the first, if there is any.
  [[nodiscard]] Result<int> read_group(const json::Input& input) const;
  // Of the first match.
  [[nodiscard]] std::optional<std::string_view> capture(std::string_view text, int group) const;

 private:
  [[nodiscard]] static Result<Pattern> compile(const json::Input& input, std::string written,
                                               const std::string& expression);

  std::string written_;
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace aid::rules
