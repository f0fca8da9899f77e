#include "cli/completion.h"

#include <fmt/core.h>

// They define what App.hpp only declares.
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/map.h"
#include "base/text.h"

namespace aid::cli {
namespace {

void print_those_starting(const std::vector<std::string>& candidates, std::string_view typed) {
  for (const std::string& candidate : candidates) {
    if (candidate.starts_with(typed)) {
      fmt::print("{}\n", candidate);
    }
  }
}

}  // namespace

void print_completions(const CLI::App& program, std::span<const char* const> words) {
  const CLI::App* command = &program;
  for (const std::string word : words.first(words.size() - 1)) {
    const auto chosen =
        command->get_subcommands([&](const CLI::App* one) { return one->check_name(word); });
    command = chosen.empty() ? command : chosen.front();
  }
  const std::string_view typed = words.back();
  std::vector<std::string> candidates = map(command->get_subcommands({}), &CLI::App::get_name);
  for (const CLI::Option* option : command->get_options()) {
    for (const std::string& name : option->get_lnames()) {
      if (words.size() > 1 && words[words.size() - 2] == "--" + name &&
          option->get_expected_max() > 0) {
        // CLI11 describes a choice as TEXT:{a,b}.
        const std::string type = option->get_type_name();
        print_those_starting(map(split(cut(cut(type, '{').second, '}').first, ','),
                                 [](auto one) { return std::string(one); }),
                             typed);
        return;
      }
      if (typed.starts_with('-')) {
        candidates.push_back("--" + name);
      }
    }
  }
  print_those_starting(candidates, typed);
}

}  // namespace aid::cli
