#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/setting_list.h"
#include "operations/logins.h"

namespace aid::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kRefused = 2;
constexpr int kFoundSomething = 3;

class CommandLine : Pinned {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "aid " AID_VERSION);
    app_.require_subcommand(0, 1);
    add_processes();
    add_scan();
    add_clients();
    add_operator_commands();
    add_second_scans();
    add_diagnosis();
    add_job_commands();
    add_poison_commands();
    add_store_commands();
    add(app_, "sample-config", "Print a settings file with every default", kForNone,
        run_sample_config);
  }

  int run(int count, const char* const* words) {
    if (count > 2 && std::string_view(words[1]) == "--complete") {
      print_completions(app_, std::span(words, count).subspan(2));
      return 0;
    }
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
    if (error.code == found_something().error().code) {
      return kFoundSomething;
    }
    fmt::print(stderr, "aid {}: {}\n", name_, error.detail.empty() ? error.code : error.detail);
    return error.fault == Fault::kInvalid || error.fault == Fault::kDenied ? kRefused : kFailed;
  }

 private:
  using Command = Result<> (*)(const Invocation&);

  Result<> run_chosen() {
    AID_LET(settings, Settings::load(flags_, process_environment()));
    log::configure(name_, settings.text("AID_LOG_LEVEL"));
    Result<> done = chosen_({.settings = std::move(settings), .arguments = arguments_});
    // A new key is shown only once.
    if (std::fflush(stdout) != 0) {
      return fail_system("write the output");
    }
    return done;
  }

  void add_processes() {
    add(app_, "api", "Serve the HTTP API", kForApi, run_api);
    add(app_, "dispatcher", "Move committed events to their queues", kForDispatcher,
        run_dispatcher);
    add(app_, "worker", "Run jobs of one kind", kForWorker, run_worker)
        .add_option("--kind", arguments_.kind, "The job kind (default: scan)")
        ->check(CLI::IsMember(operations::job_kinds()));
    add(app_, "maintain", "Prune old rows, and queue the rechecks that new signatures call for",
        kForMaintain, run_maintain);

    CLI::App& console =
        add(app_, "console", "Serve the operators' web page", kForConsole, run_console);
    console.add_option("--data-dir", arguments_.data_dir, "Show the `aid local` that runs there");
    // `aid local` starts its console before it can be found there.
    console.add_option("--suggest-data-dir", arguments_.suggested_data_dir)->group("");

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

  void add_scan() {
    CLI::App& scan = add(app_, "scan", "Examine files on the spot, with no database and no server",
                         kForScan, run_scan);
    scan.add_option("PATH", arguments_.files, "Files, and folders to go through")->required();
    scan.add_flag("--json", arguments_.json, "Print one line of JSON for each file");
  }

  void add_clients() {
    CLI::App& upload = add_operator(app_, "upload", "Upload files, and wait for their verdicts",
                                    run_upload, kForClient);
    upload.add_option("FILE", arguments_.files, "Each becomes a document")->required();
    upload
        .add_option("--document", arguments_.document, "Add them as versions of this one instead")
        ->check(not_blank_);
    upload.add_option("--reference", arguments_.reference, "Your own name for the document");
    upload.add_flag("--no-wait", arguments_.no_wait, "Do not wait for verdicts");

    CLI::App& download = add_operator(app_, "download", "Save a clean file, and check its digest",
                                      run_download, kForClient);
    download.add_option("ID", arguments_.id, "Of a version, or of a document for its latest")
        ->required();
    download.add_option("-o,--output", arguments_.output,
                        "A file, a folder, or - for standard output (default: its own name, here)");

    CLI::App& archive =
        add_operator(app_, "import", "Upload all under a folder at low priority; safe to repeat",
                     run_import, kForClient);
    archive.add_option("DIR", arguments_.folder, "Each file's path in it becomes its reference")
        ->required()
        ->check(not_blank_);
    archive.add_option("--prefix", arguments_.prefix, "Goes in front of each reference");
    archive.add_option("-j,--parallel", arguments_.parallel, "Files at once (default: 16)")
        ->check(CLI::Range(1, 256));
    archive.add_flag("--dry-run", arguments_.dry_run, "List what is new, and upload nothing");
    archive.add_flag("--follow-links", arguments_.follow_links, "Take what symbolic links lead to");
    archive.add_flag("--no-wait", arguments_.no_wait, "Do not wait for verdicts");
  }

  void add_operator_commands() {
    add_operator(app_, "migrate", "Create or upgrade the schema", run_migrate, kForMigrate);

    CLI::App& workspace =
        *app_.add_subcommand("workspace", "Manage workspaces")->require_subcommand(1);
    add_operator(workspace, "create", "Create a workspace and its first key", run_workspace_create)
        .add_option("NAME", arguments_.name, "What to call it")
        ->required();
    add_operator(workspace, "list", "List workspaces", run_workspace_list);
    CLI::App& erase = add_operator(workspace, "delete", "Erase a workspace with all its files",
                                   run_workspace_delete);
    erase.add_option("WORKSPACE", arguments_.workspace, "Its id or name")->required();
    erase.add_flag("--yes", arguments_.is_confirmed, "Confirm it: there is no way back");
    CLI::App& quota =
        add_operator(workspace, "quota", "Show or set a workspace's quota", run_workspace_quota);
    quota.add_option("WORKSPACE", arguments_.workspace, "Its id or name")->required();
    quota.add_option("--max-stored-bytes", arguments_.max_stored_bytes, "Like 50GiB, or none")
        ->check(not_blank_);
    quota
        .add_option("--max-backlog", arguments_.max_backlog,
                    "Files that may wait for a verdict, or none")
        ->check(not_blank_);

    CLI::App& key = *app_.add_subcommand("key", "Manage API keys")->require_subcommand(1);
    CLI::App& create = add_operator(key, "create", "Create a key", run_key_create);
    create.add_option("--workspace,WORKSPACE", arguments_.workspace, "Its workspace's id or name")
        ->required();
    add_choices(create, "--scope", arguments_.scopes, "What it may do (default: all)",
                {"read", "write", "configure"});
    create.add_option("--label", arguments_.label, "A note on what it is for");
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
    add_choices(rescan, "--status", arguments_.statuses, "Only those that ended so",
                {"malicious", "unscannable", "failed", "timed_out", "withdrawn"});
    rescan.add_option("--reason", arguments_.reason, "Only those with this reason")
        ->check(not_blank_);
    rescan
        .add_option("--threat", arguments_.threat,
                    "Only those with this threat; * stands for anything")
        ->check(not_blank_);
    rescan.add_flag("--dry-run", arguments_.dry_run, "List them and change nothing");

    add_selection(add_operator(app_, "recheck",
                               "Scan released versions again, and withdraw those with a threat",
                               run_recheck, kForRecheck));
  }

  void add_diagnosis() {
    add_operator(app_, "doctor", "Check database, roles, queue, store and scanner", run_doctor,
                 kForWorker);

    CLI::App& reconcile =
        add_operator(app_, "reconcile", "Report what is stuck, lost or inconsistent", run_reconcile,
                     kForReconcile);
    reconcile.add_flag("--repair", arguments_.repair, "Send lost wake-ups again; needs aid_repair");
    reconcile.add_flag("--verify-blobs", arguments_.verify_blobs,
                       "Read every blob, and compare its digest");
    reconcile
        .add_option("--samples", arguments_.samples,
                    "The most blobs to name for a check (default: 10)")
        ->check(CLI::Range(1, 1'000'000));
    reconcile.add_flag("--delete-orphan-blobs", arguments_.delete_orphans,
                       "Delete orphans; needs aid_orphan_deleter");
    reconcile
        .add_flag("--allow-mass-deletion", arguments_.allow_mass_deletion,
                  "Even over 100 blobs and a tenth of the store")
        ->needs("--delete-orphan-blobs");
    reconcile.add_option("--every", arguments_.every, "Keep running, and do it this often")
        ->type_name("DURATION")
        ->check(not_blank_)
        ->excludes("--allow-mass-deletion");

    add_operator(app_, "restore", "Make a database that came from a backup fit to run", run_restore)
        .add_flag("--lift-freeze", arguments_.lift_freeze, "Only let orphans be deleted again");
  }

  void add_job_commands() {
    CLI::App& job =
        *app_.add_subcommand("job", "Look into jobs, and steer them")->require_subcommand(1);
    CLI::App& list = add_operator(
        job, "list", "List unfinished jobs and open incidents, oldest first", run_job_list);
    list.add_flag("--all", arguments_.all, "Those that have ended too, newest first");
    add_choices(list, "--status", arguments_.statuses, "Only those with this status",
                {"queued", "running", "needs_attention", "succeeded", "cancelled"});
    list.add_option("--kind", arguments_.only_kind, "Only those of this kind")->check(not_blank_);
    add_workspace_filter(list);
    add_limit(list);

    add_operator(job, "explain", "Say where a job stands, why, and what is safe to do",
                 run_job_explain, kForExplain)
        .add_option("ID", arguments_.id, "Of a job, a version, a document or a blob")
        ->required();

    CLI::App& acknowledge = add_operator(
        job, "acknowledge", "Close incidents; their files stay closed", run_job_acknowledge);
    acknowledge.alias("ack");
    acknowledge.add_option("ID", arguments_.ids, "Of jobs or versions");
    acknowledge.add_flag("--all", arguments_.all, "Every open incident")->excludes("ID");

    CLI::App& retry = add_operator(
        job, "retry", "Give jobs that used up their attempts a new budget; for a scan, see rescan",
        run_job_retry);
    retry.add_option("JOB_ID", arguments_.ids, "As `aid job list` shows them");
    retry.add_flag("--all", arguments_.all, "Every one with an open incident")->excludes("JOB_ID");

    add_operator(job, "pause", "Start no job of a kind", run_job_pause)
        .add_option("--kind,KIND", arguments_.only_kind, "Such as scan")
        ->required();
    add_operator(job, "resume", "End a pause", run_job_resume)
        .add_option("--kind,KIND", arguments_.only_kind, "Such as scan")
        ->required();
  }

  void add_poison_commands() {
    CLI::App& poison =
        *app_.add_subcommand("poison", "Look into the poison queue")->require_subcommand(1);
    add_limit(
        add_operator(poison, "list", "List its messages, without their bodies", run_poison_list));
    CLI::App& save = add_operator(poison, "save", "Write its messages to a file", run_poison_save);
    save.add_option("FILE", arguments_.output, "A new file, for one JSON object a line")
        ->required();
    save.add_flag("--remove", arguments_.remove, "Then delete them from the queue");
  }

  void add_store_commands() {
    add_operator(app_, "provision",
                 "Set up the database, its logins, the queues and the blob container",
                 run_provision, kForStores)
        .add_option("--credentials", arguments_.credentials,
                    "Migrate, create a login for each process, and keep their URLs in this folder")
        ->type_name("DIR")
        ->check(not_blank_);
    CLI::App& copy = add_operator(
        *app_.add_subcommand("blobs", "Manage the blob store")->require_subcommand(1), "copy",
        "Copy every blob to another store, and verify it", run_blobs_copy, kForStores);
    copy.add_option("--to", arguments_.target, "azure[:CONTAINER], s3[:BUCKET] or file:FOLDER")
        ->required();
    copy.add_flag("--trust-sizes", arguments_.trust_sizes,
                  "Do not read again what is there with the right size");
  }

  // Any number of them, with commas between.
  static void add_choices(CLI::App& command, const std::string& flag,
                          std::vector<std::string>& chosen, const std::string& help,
                          const std::vector<std::string>& choices) {
    command.add_option(flag, chosen, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(choices));
  }

  void add_workspace_filter(CLI::App& command) {
    command.add_option("--workspace", arguments_.workspace, "Only this workspace's, by id or name")
        ->check(not_blank_);
  }

  void add_limit(CLI::App& command) {
    command.add_option("--limit", arguments_.limit, "The most to list (default: 50)")
        ->check(CLI::Range(1, 10'000));
  }

  void add_selection(CLI::App& command) {
    command.add_option("VERSION_ID", arguments_.version, "Only this version")->check(not_blank_);
    add_workspace_filter(command);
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
