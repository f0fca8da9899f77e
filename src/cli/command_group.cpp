#include "cli/command_group.h"

#include <fmt/core.h>

#include "base/text.h"

namespace aid::cli {
namespace {

void add_setting(CLI::App& command, Variables& given, const std::string& flag,
                 const std::string& name, const std::string& help) {
  command
      .add_option_function<std::string>(
          flag, [&given, name](const std::string& value) { given[name] = value; }, help)
      ->type_name(name)
      ->group("Settings");
}

}  // namespace

CommandGroup CommandGroup::add_group(const std::string& name, const std::string& help) {
  return {*parser_->add_subcommand(name, help)->require_subcommand(1), *choice_};
}

CLI::App& CommandGroup::add(const CommandSpec& spec, RunCommand run) {
  CLI::App& command = *parser_->add_subcommand(spec.name, spec.help);
  const bool is_nested = parser_->get_parent() != nullptr;
  command.callback([choice = choice_, chosen = std::move(run),
                    name = is_nested ? parser_->get_name() + ' ' + spec.name : spec.name] {
    choice->name = name;
    choice->run = chosen;
  });
  add_setting(command, choice_->settings, "--config", "AID_CONFIG", "A TOML file of settings");
  for (const Setting& setting : all_settings()) {
    if ((setting.audience & spec.audience) != 0) {
      add_setting(command, choice_->settings,
                  replace_all(setting.flag(), "--" + spec.implied_prefix, "--"),
                  std::string(setting.name),
                  setting.fallback.empty()
                      ? std::string(setting.help)
                      : fmt::format("{} (default: {})", setting.help, setting.fallback));
    }
  }
  if (spec.has_shared_flags) {
    command.add_option("--data-dir", choice_->data_dir, "Act on the `aid local` that runs there");
    command.add_flag("--json", choice_->json, "Print JSON");
  }
  return command;
}

}  // namespace aid::cli
