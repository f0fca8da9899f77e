#include <fmt/format.h>

#include <map>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/status_line.h"
#include "client/exporter.h"
#include "client/local_file.h"

namespace aid::cli {
namespace {

using client::Exported;

struct ExportFlags {
  client::ExportOptions run;

  void declare(CLI::App& command) {
    command.add_option("DIR", run.folder, "A new folder, or that of an earlier run")
        ->required()
        ->check(not_blank());
    command.add_option("-j,--parallel", run.parallel, "Documents at once (default: 8)")
        ->check(CLI::Range(1, 256));
  }
};

class ExportReport {
 public:
  explicit ExportReport(std::uint64_t total) : progress_(status_, total) {}

  FileProgress& progress() { return progress_; }

  void record(const Exported& file) {
    const auto shown = [&](std::string_view name) {
      return client::presentable(json::string_at(file.entry, name));
    };
    ++outcomes_[file.outcome];
    if (file.outcome == Exported::Outcome::kLeftOver) {
      status_.print(stderr, fmt::format("left over\t{}\n", shown("file")));
      return;
    }
    if (file.outcome == Exported::Outcome::kWritten) {
      bytes_ += json::integer_at(file.entry, "size").value_or(0);
    } else if (file.outcome == Exported::Outcome::kWithheld) {
      ++withheld_[shown("status")];
      status_.print(stderr, fmt::format("withheld\t{}\t{}\t{}\t{}\n", shown("status"),
                                        shown("version_id"), shown("name"), shown("why")));
    }
    progress_.add_file();
  }

  Result<> conclude(Result<> run, bool prints_json) {
    if (!run && run.error().code.contains("folder")) {
      return run;
    }
    status_.print(stdout, prints_json ? json::serialize(as_json()) + '\n' : as_text());
    if (!run) {
      run.error().detail += ". Run it again to go on.";
      return run;
    }
    if (withheld_.contains("undelivered") || withheld_.contains("unlisted")) {
      return fail(Fault::kConflict, "export_incomplete", "some released files are missing");
    }
    return withheld_.empty() && outcomes_[Exported::Outcome::kLeftOver] == 0 ? Result<>()
                                                                             : found_something();
  }

 private:
  json::Object as_json() {
    using enum Exported::Outcome;
    return {{"new", outcomes_[kWritten]},
            {"new_bytes", bytes_},
            {"already_exported", outcomes_[kKept]},
            {"withheld", outcomes_[kWithheld]},
            {"withheld_by_status", json::Object(withheld_.begin(), withheld_.end())},
            {"left_over", outcomes_[kLeftOver]}};
  }

  std::string as_text() {
    using enum Exported::Outcome;
    std::string text =
        fmt::format("Exported {} ({}). Already there: {}. Withheld: {}.\n", outcomes_[kWritten],
                    format_size(bytes_), outcomes_[kKept], outcomes_[kWithheld]);
    for (const auto& [status, files] : withheld_) {
      text += fmt::format("  {:12} {}\n", status, files);
    }
    return text;
  }

  StatusLine status_;
  FileProgress progress_;
  std::uint64_t bytes_ = 0;
  std::map<Exported::Outcome, std::uint64_t> outcomes_;
  std::map<std::string, std::uint64_t> withheld_;
};

Result<> run_export(const Invocation& invocation, const ExportFlags& flags) {
  AID_LET(server, invocation.server());
  AID_LET(workspace, client::ApiClient(server).get("/v1/workspace"));
  server.is_known_to_exist = true;
  ExportReport report(
      json::integer_at(json::object_at(workspace, "usage"), "stored_files").value_or(0));
  client::ExportOptions options = flags.run;
  options.on_bytes = [&](std::uint64_t bytes) { report.progress().add_bytes(bytes); };
  return report.conclude(
      client::export_workspace(server, workspace, options,
                               [&](const Exported& file) { report.record(file); }),
      invocation.json);
}

}  // namespace

void add_export_command(CommandGroup program) {
  program.add({.name = "export",
               .help = "Save a workspace's released files with a manifest; safe to repeat",
               .audience = kForClient},
              run_export);
}

}  // namespace aid::cli
