#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/setting_list.h"

namespace aid::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kRefused = 2;

class CommandLine : Pinned {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "aid " AID_VERSION);
    app_.require_subcommand(0, 1);
    add_processes();
    add_operator_commands();
    add_second_scans();
  }

  int run(int count, const char* const* words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kRefused;
    }
    if (chosen_ == nullptr) {
      fmt::print(stderr, "{}", app_.help());
      return kRefused;
    }
    const Result<> done = run_chosen();
    if (done) {
      return 0;
    }
    const Error& error = done.error();
    fmt::print(stderr, "aid {}: {}\n", name_, error.detail.empty() ? error.code : error.detail);
    return error.fault == Fault::kInvalid || error.fault == Fault::kDenied ? kRefused : kFailed;
  }

 private:
  using Command = Result<> (*)(const Invocation&);

  Result<> run_chosen() {
    AID_LET(settings, Settings::load(flags_, process_environment()));
    log::configure(name_, settings.text("AID_LOG_LEVEL"));
    AID_TRY(chosen_({.settings = std::move(settings), .arguments = arguments_}));
    // A new key is shown only once.
    if (std::fflush(stdout) != 0) {
      return fail_system("write the output");
    }
    return {};
  }

  void add_processes() {
    add(app_, "api", "Serve the HTTP API", kForApi, run_api);
    add(app_, "dispatcher", "Move committed events to their queues", kForDispatcher,
        run_dispatcher);
    add(app_, "worker", "Run jobs of one kind", kForWorker, run_worker)
        .add_option("--kind", arguments_.kind, "The job kind (default: scan)")
        ->check(CLI::IsMember({"scan", "recheck"}));

    CLI::App& local =
        add(app_, "local", "Run a private PostgreSQL and every process", kForLocal, run_local);
    local.add_option("--data-dir", arguments_.data_dir,
                     "Where to keep everything (default: aid-data)");
    local
        .add_option_function<int>(
            "--port", [this](int port) { arguments_.port = static_cast<std::uint16_t>(port); },
            "The API's port; 0 picks a free one (default: 8080)")
        ->check(CLI::Range(0, UINT16_MAX));
    local.add_option("--scanner", arguments_.scanner, "development gives NO MALWARE PROTECTION")
        ->check(CLI::IsMember({"development", "clamd", "icap"}));
  }

  void add_operator_commands() {
    add_operator(app_, "migrate", "Create or upgrade the schema", run_migrate, kForMigrate);

    CLI::App& workspace =
        *app_.add_subcommand("workspace", "Manage workspaces")->require_subcommand(1);
    add_operator(workspace, "create", "Create a workspace and its first key", run_workspace_create)
        .add_option("NAME", arguments_.name, "What to call it")
        ->required();
    add_operator(workspace, "list", "List workspaces", run_workspace_list);

    CLI::App& key = *app_.add_subcommand("key", "Manage API keys")->require_subcommand(1);
    CLI::App& create = add_operator(key, "create", "Create a key", run_key_create);
    create.add_option("--workspace,WORKSPACE", arguments_.workspace, "Its workspace's id or name")
        ->required();
    create.add_option("--scope", arguments_.scopes, "What it may do (default: read,write)")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember({"read", "write"}));
    create.add_option("--label", arguments_.name, "A note on what it is for");
    add_operator(key, "list", "List keys, without their secrets", run_key_list)
        .add_option("--workspace,WORKSPACE", arguments_.workspace, "Only this workspace's");
    add_operator(key, "revoke", "Revoke a key, from its next request on", run_key_revoke)
        .add_option("KEY_ID", arguments_.key, "As `aid key list` shows it")
        ->required();
  }

  void add_second_scans() {
    CLI::App& rescan =
        add_operator(app_, "rescan", "Scan closed versions again, as new versions", run_rescan);
    add_selection(rescan);
    rescan.add_option("--status", arguments_.statuses, "Only those that ended so")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember({"malicious", "unscannable", "failed", "timed_out", "withdrawn"}));
    rescan.add_option("--reason", arguments_.reason, "Only those with this reason")
        ->check(not_blank_);
    rescan
        .add_option("--threat", arguments_.threat,
                    "Only those with this threat; * stands for anything")
        ->check(not_blank_);
    rescan.add_flag("--dry-run", arguments_.dry_run, "List them and change nothing");

    CLI::App& recheck = add_operator(
        app_, "recheck", "Scan released versions again, and withdraw those with a threat",
        run_recheck, kForRecheck);
    add_selection(recheck);
    recheck
        .add_flag("--watch", arguments_.watch,
                  "Keep running, and queue the rechecks that new signatures call for")
        ->excludes("VERSION_ID", "--workspace", "--since", "--until");
  }

  void add_selection(CLI::App& command) {
    command.add_option("VERSION_ID", arguments_.version, "Only this version")->check(not_blank_);
    command.add_option("--workspace", arguments_.workspace, "Only this workspace's, by id or name")
        ->check(not_blank_);
    command
        .add_option("--since", arguments_.since,
                    "Only those created since 2026-03-02T09:15Z, or in the last 36h")
        ->check(not_blank_);
    command.add_option("--until", arguments_.until, "Only those created before such a time")
        ->check(not_blank_);
  }

  CLI::App& add_operator(CLI::App& parent, const std::string& name, const std::string& help,
                         Command command, Audience audience = kForOperator) {
    CLI::App& added = add(parent, name, help, audience, command);
    added.add_option("--data-dir", arguments_.data_dir, "Act on the `aid local` that runs there");
    added.add_flag("--json", arguments_.json, "Print JSON");
    return added;
  }

  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& help,
                Audience audience, Command command) {
    CLI::App& added = *parent.add_subcommand(name, help);
    added.callback(
        [this, command, full = &parent == &app_ ? name : parent.get_name() + ' ' + name] {
          chosen_ = command;
          name_ = full;
        });
    add_setting(added, "--config", "AID_CONFIG", "A TOML file of settings");
    for (const Setting& setting : all_settings()) {
      if ((setting.audience & audience) != 0) {
        add_setting(added, setting.flag(), std::string(setting.name),
                    setting.fallback.empty()
                        ? std::string(setting.help)
                        : fmt::format("{} (default: {})", setting.help, setting.fallback));
      }
    }
    return added;
  }

  void add_setting(CLI::App& command, const std::string& flag, const std::string& name,
                   const std::string& help) {
    command
        .add_option_function<std::string>(
            flag, [this, name](const std::string& value) { flags_[name] = value; }, help)
        ->type_name(name)
        ->group("Settings");
  }

  CLI::App app_{"AID quarantines uploaded files until a scanner has found them clean.", "aid"};
  // An unset shell variable must not widen a selection.
  CLI::Validator not_blank_{
      [](const std::string& value) { return trim(value).empty() ? "it is empty" : ""; }, ""};
  Variables flags_;
  Arguments arguments_;
  Command chosen_ = nullptr;
  std::string name_;
};

}  // namespace

int run_command_line(int count, const char* const* words) {
  // A closed socket and a file size limit are errors to handle, not reasons to die.
  for (const int number : {SIGPIPE, SIGXFSZ}) {
    ensure(std::signal(number, SIG_IGN) != SIG_ERR, "a signal can be ignored");
  }
  return CommandLine().run(count, words);
}

}  // namespace aid::cli
