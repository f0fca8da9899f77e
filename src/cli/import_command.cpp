#include <fmt/format.h>

#include <map>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/status_line.h"
#include "client/export_import.h"
#include "client/manifest.h"
#include "client/walk.h"

namespace aid::cli {
namespace {

using client::Imported;

struct ImportFlags {
  client::ImportOptions run;

  void declare(CLI::App& command) {
    command.add_option("DIR", run.folder, "An export, or any folder: its paths become references")
        ->required()
        ->check(not_blank());
    command.add_option("--prefix", run.prefix, "Goes in front of each reference");
    command.add_option("-j,--parallel", run.parallel, "Files at once (default: 16)")
        ->check(CLI::Range(1, 256));
    command.add_flag("--dry-run", run.is_dry_run, "List what is new, and upload nothing");
    command.add_flag("--follow-links", run.follows_links, "Take what symbolic links lead to");
    command.add_flag_callback(
        "--no-wait", [this] { run.waits = false; }, "Do not wait for verdicts");
  }
};

class ImportReport {
 public:
  // Has `options` tell it of the bytes that are sent.
  ImportReport(client::ImportOptions& options, bool prints_json, std::uint64_t total)
      : is_dry_run_(options.is_dry_run), prints_json_(prints_json), progress_(status_, total) {
    options.on_bytes = [this](std::uint64_t bytes) { progress_.add_bytes(bytes); };
  }

  client::OnImported recorder() {
    return [this](const std::string& path, const Imported& file) {
      record(client::presentable(path), file);
    };
  }

  void record(const std::string& path, const Imported& file) {
    ++outcomes_[file.outcome];
    new_bytes_ += file.outcome == Imported::Outcome::kNew ? file.size : 0;
    if (!file.why.empty()) {
      status_.print(stderr,
                    fmt::format("{}\t{}\t{}\n",
                                file.outcome == Imported::Outcome::kSkipped ? "skipped" : "refused",
                                path, file.why));
    } else if (!file.version.empty()) {
      const std::string status = client::status_of(file.version);
      ++verdicts_[status];
      if (is_blocked(status)) {
        status_.print(stderr, verdict_line(file.version, path));
      }
    } else if (file.outcome == Imported::Outcome::kNew && !prints_json_) {
      status_.print(stdout, fmt::format("new\t{}\n", path));
    }
    progress_.add_file();
  }

  Result<> conclude(Result<> run) {
    status_.print(stdout, prints_json_ ? json::serialize(as_json()) + '\n' : as_text());
    if (!run) {
      run.error().detail += ". Run it again to go on.";
      return run;
    }
    if (count(Imported::Outcome::kRefused) > 0) {
      return fail(Fault::kConflict, "upload_failed", "some files were refused");
    }
    const bool any_is_blocked =
        std::ranges::any_of(verdicts_, [](const auto& one) { return is_blocked(one.first); });
    return any_is_blocked || count(Imported::Outcome::kSkipped) > 0 ? found_something()
                                                                    : Result<>();
  }

 private:
  static bool is_blocked(std::string_view status) {
    return status != "clean" && status != "pending" && status != "scanning";
  }

  std::uint64_t count(Imported::Outcome outcome) { return outcomes_[outcome]; }

  json::Object as_json() {
    return {{"dry_run", is_dry_run_},
            {"new", count(Imported::Outcome::kNew)},
            {"new_bytes", new_bytes_},
            {"already_imported", count(Imported::Outcome::kKnown)},
            {"skipped", count(Imported::Outcome::kSkipped)},
            {"refused", count(Imported::Outcome::kRefused)},
            {"verdicts", json::Object(verdicts_.begin(), verdicts_.end())}};
  }

  std::string as_text() {
    std::string text =
        fmt::format("{} {} ({}). Already there: {}. Skipped: {}. Refused: {}.\n",
                    is_dry_run_ ? "Would import" : "Imported", count(Imported::Outcome::kNew),
                    format_size(new_bytes_), count(Imported::Outcome::kKnown),
                    count(Imported::Outcome::kSkipped), count(Imported::Outcome::kRefused));
    for (const auto& [status, files] : verdicts_) {
      text += fmt::format("  {:12} {}\n", client::presentable(status), files);
    }
    return text;
  }

  bool is_dry_run_;
  bool prints_json_;
  StatusLine status_;
  FileProgress progress_;
  std::uint64_t new_bytes_ = 0;
  std::map<Imported::Outcome, std::uint64_t> outcomes_;
  std::map<std::string, std::uint64_t> verdicts_;
};

// Only a terminal shows the total, so only there is it worth a walk of its own.
Result<std::uint64_t> count_for_progress(const client::ImportOptions& options) {
  AID_LET(walk, client::Walk::begin(options.folder, options.follows_links));
  StatusLine status;
  std::uint64_t total = 0;
  while (status.is_terminal() && walk.next()) {
    ++total;
    status.show([&] { return fmt::format("Counting: {} files", total); });
  }
  return total;
}

Result<> import_plain_folder(const client::Server& server, client::ImportOptions options,
                             bool prints_json) {
  AID_LET(total, count_for_progress(options));
  ImportReport report(options, prints_json, total);
  return report.conclude(client::import_folder(server, options, report.recorder()));
}

Result<> import_exported_folder(const client::Server& server, client::ImportOptions options,
                                bool prints_json, const json::Object& workspace) {
  AID_LET(summary, client::survey_export(options.folder));
  const std::string id =
      WorkspaceId::parse(json::string_at(workspace, "workspace_id")).value_or(WorkspaceId()).text();
  const client::ImportJournal journal(fmt::format("{}/.imported-{}", options.folder, id),
                                      !options.is_dry_run);
  if (!options.is_dry_run && !journal.is_writable()) {
    fmt::print(stderr,
               "aid import: DIR cannot be written to, so a later run sends every file again, and "
               "makes copies once AID_IDEMPOTENCY_RETENTION has passed\n");
  }
  ImportReport report(options, prints_json, summary.files);
  return report.conclude(client::import_export(
      server, options, {.summary = std::move(summary), .workspace_id = id, .journal = journal},
      report.recorder()));
}

Result<> run_import(const Invocation& invocation, const ImportFlags& flags) {
  AID_LET(server, invocation.server());
  AID_LET(workspace, client::ApiClient(server).get("/v1/workspace"));
  server.is_known_to_exist = true;
  return client::is_export(flags.run.folder)
             ? import_exported_folder(server, flags.run, invocation.json, workspace)
             : import_plain_folder(server, flags.run, invocation.json);
}

}  // namespace

void add_import_command(CommandGroup program) {
  program.add({.name = "import",
               .help = "Upload all under a folder at low priority; safe to repeat",
               .audience = kForClient},
              run_import);
}

}  // namespace aid::cli
