#include <fmt/core.h>

#include <future>
#include <map>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/scan_output.h"
#include "cli/status_line.h"
#include "client/walk.h"
#include "local/file_scanner.h"
#include "scan/verdict.h"
#include "service/lifecycle.h"
#include "threads/concurrently.h"

namespace aid::cli {
namespace {

using namespace std::chrono_literals;
using client::Entry;

struct ScanOptions {
  std::vector<std::string> paths;
  bool json = false;

  void declare(CLI::App& command) {
    command.add_option("PATH", paths, "Files, and folders to go through")->required();
    command.add_flag("--json", json, "Print one line of JSON for each file");
  }
};

// Examines files side by side, and prints them in order.
class ScanRun {
 public:
  ScanRun(const local::FileScanner& scanner, bool prints_json)
      : scanner_(scanner), prints_json_(prints_json) {}

  Result<> run(std::span<const Entry> files, const std::stop_token& interrupted) {
    std::ignore = map_concurrently(files, scanner_.concurrency(), [&](const Entry& file) {
      if (!interrupted.stop_requested()) {
        const auto report = file.obstacle.empty()
                                ? scanner_.examine(file.path, interrupted)
                                : fail(Fault::kDenied, "unreadable", file.obstacle);
        if (!interrupted.stop_requested()) {
          print(&file - files.data(), files.size(), file.path, report);
        }
      }
      return 0;
    });
    if (interrupted.stop_requested()) {
      return fail(Fault::kConflict, "interrupted");
    }
    if (files.size() != 1 && !prints_json_) {
      status_line_.print(stderr, summary(files.size()));
    }
    if (counts_.contains("failed")) {
      return fail(Fault::kUnavailable, "not_all_examined", "some files could not be examined");
    }
    return counts_["clean"] == files.size() ? Result<>() : found_something();
  }

 private:
  void print(std::size_t place, std::size_t total, const std::string& path,
             const Result<scan::Report>& report) {
    std::string text =
        prints_json_ ? json::serialize(scan_as_json(path, report, scanner_.engine_name())) + '\n'
                     : scan_as_tree(path, report);
    const std::string_view status =
        report ? scan::status_of(scan::decide(*report).verdict) : "failed";
    const std::lock_guard lock(mutex_);
    ++counts_[status];
    waiting_[place] = std::move(text);
    while (const auto next = waiting_.extract(printed_)) {
      status_line_.print(stdout, next.mapped());
      ++printed_;
    }
    status_line_.show([&] {
      constexpr std::size_t kWidth = 20;
      const std::size_t done = printed_ + waiting_.size();
      return fmt::format("[{:<{}}] {} of {} files", std::string(done * kWidth / total, '#'), kWidth,
                         done, total);
    });
  }

  [[nodiscard]] std::string summary(std::size_t total) const {
    std::string text = fmt::format("{} files", total);
    for (const auto& [status, count] : counts_) {
      text += fmt::format(", {} {}", count, status);
    }
    return text + '\n';
  }

  const local::FileScanner& scanner_;
  bool prints_json_;
  StatusLine status_line_;
  std::mutex mutex_;
  std::map<std::string_view, std::size_t> counts_;
  std::map<std::size_t, std::string> waiting_;
  std::size_t printed_ = 0;
};

Result<> run_scan(const Invocation& invocation, const ScanOptions& options) {
  const Settings& settings = invocation.settings;
  log::configure("scan",
                 settings.is_given("AID_LOG_LEVEL") ? settings.text("AID_LOG_LEVEL") : "error");
  AID_LET(files, client::list_files(options.paths));
  AID_LET(scanner, local::FileScanner::start(settings));

  const service::StopSignals signals;
  std::stop_source interrupted;
  auto done = std::async(std::launch::async, [&] {
    return ScanRun(*scanner, options.json).run(files, interrupted.get_token());
  });
  while (done.wait_for(100ms) != std::future_status::ready) {
    if (signals.wait(0ms)) {
      interrupted.request_stop();
    }
  }
  return done.get();
}

}  // namespace

void add_scan_command(CommandGroup program) {
  program.add({.name = "scan",
               .help = "Examine files on the spot, with no database and no server",
               .audience = kForScan,
               .has_shared_flags = false},
              run_scan);
}

}  // namespace aid::cli
