#include <fmt/format.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "operations/rescans.h"

namespace aid::cli {
namespace {

struct RescanOptions {
  VersionFlags versions;
  std::vector<std::string> statuses;
  std::string reason;
  std::string threat;
  bool is_dry_run = false;

  void declare(CLI::App& command) {
    versions.declare(command);
    add_choices(command, "--status", statuses, "Only those that ended so",
                {operations::kRescannedStatuses.begin(), operations::kRescannedStatuses.end()});
    command.add_option("--reason", reason, "Only those with this reason")->check(not_blank());
    command.add_option("--threat", threat, "Only those with this threat; * stands for anything")
        ->check(not_blank());
    command.add_flag("--dry-run", is_dry_run, "List them and change nothing");
  }
};

// Prints each version as it comes, so that a run of any size takes no memory.
class RescanListing {
 public:
  RescanListing(bool is_dry_run, bool prints_json)
      : is_dry_run_(is_dry_run), prints_json_(prints_json) {}

  void add(const documents::Rescan& rescan) {
    constexpr std::string_view kRow = "{:36}  {:36}  {:11}  {}\n";
    if (prints_json_) {
      fmt::print("{}{}", count_ == 0 ? R"({"items":[)" : ",",
                 json::serialize(operations::describe_rescan(rescan)));
    } else {
      if (count_ == 0) {
        fmt::print(kRow, "VERSION", is_dry_run_ ? "WORKSPACE" : "NEW VERSION", "WAS", "FOR");
      }
      fmt::print(kRow, rescan.version.text(), rescan.successor.value_or(rescan.workspace.text()),
                 rescan.status, rescan.threat.value_or(rescan.reason.value_or("")));
    }
    ++count_;
  }

  void end() const {
    if (prints_json_) {
      fmt::print("{}],\"count\":{},\"dry_run\":{}}}\n", count_ == 0 ? R"({"items":[)" : "", count_,
                 is_dry_run_);
    } else {
      fmt::print("{} {} {} for a new scan.\n", count_, count_ == 1 ? "version" : "versions",
                 is_dry_run_ ? "would be queued" : "queued");
    }
  }

 private:
  bool is_dry_run_;
  bool prints_json_;
  std::size_t count_ = 0;
};

Result<> run_rescan(const Invocation& invocation, const RescanOptions& options) {
  const VersionFlags& versions = options.versions;
  if (options.statuses.empty() &&
      (versions.version + options.reason + options.threat + versions.since + versions.until)
          .empty()) {
    return fail(
        Fault::kInvalid, "nothing_selected",
        "give a VERSION_ID, or at least one of --status, --reason, --threat, --since and --until");
  }
  AID_LET(database, invocation.connect_as_operator());
  AID_LET(query, versions.query(*database));
  const operations::RescanRequest request{.versions = query,
                                          .statuses = options.statuses,
                                          .reason = unless_empty(options.reason),
                                          .threat = unless_empty(options.threat),
                                          .is_dry_run = options.is_dry_run};
  RescanListing listing(options.is_dry_run, invocation.json);
  auto count = operations::rescan(*database, request,
                                  [&](const documents::Rescan& one) { listing.add(one); });
  reword(count, "invalid_since", "--since {}");
  reword(count, "invalid_until", "--until {}");
  reword(count, "unknown_reason", "--reason {}");
  reword(count, "version_released", "{}: `aid recheck` scans those again");
  AID_TRY(count);
  listing.end();
  return {};
}

}  // namespace

void add_rescan_command(CommandGroup program) {
  program.add({.name = "rescan", .help = "Scan blocked versions again, as new versions"},
              run_rescan);
}

}  // namespace aid::cli
