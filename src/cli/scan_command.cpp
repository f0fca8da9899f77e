#include <fmt/core.h>

#include <future>
#include <map>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/password_file.h"
#include "cli/scan_output.h"
#include "cli/status_line.h"
#include "client/walk.h"
#include "local/file_scanner.h"
#include "service/lifecycle.h"
#include "tenants/file_policy.h"
#include "threads/concurrently.h"

namespace aid::cli {
namespace {

using namespace std::chrono_literals;
using client::Entry;

struct ScanOptions {
  std::vector<std::string> paths;
  bool json = false;
  std::vector<std::string> refused;
  std::uint64_t most_pixels = formats::kUsualMostPixels;
  PasswordFile password_file;

  void declare(CLI::App& command) {
    command.add_option("PATH", paths, "Files, and folders to go through")->required();
    command.add_flag("--json", json, "Print one line of JSON for each file");
    const auto names = tenants::names_of_findings();
    add_choices(command, "--refuse", refused, "Kinds of finding that make a file unscannable",
                {names.begin(), names.end()});
    command.add_option("--max-pixels", most_pixels, "A picture with more is a huge_picture")
        ->check(CLI::PositiveNumber);
    password_file.declare(command);
  }
};

// Examines files side by side, and prints them in order.
class ScanRun {
 public:
  ScanRun(const local::FileScanner& scanner, const ScanOptions& options, std::string password)
      : scanner_(scanner), options_(options), password_(std::move(password)) {
    for (const std::string& name : options.refused) {
      policy_.refused |= tenants::findings_named(name);
    }
  }

  Result<> run(std::span<const Entry> files, const std::stop_token& interrupted) {
    std::ignore = map_concurrently(files, scanner_.concurrency(), [&](const Entry& file) {
      if (!interrupted.stop_requested()) {
        const auto examined = examine(file, interrupted);
        if (!interrupted.stop_requested()) {
          print(&file - files.data(), files.size(), file.path, examined);
        }
      }
      return 0;
    });
    if (interrupted.stop_requested()) {
      return fail(Fault::kConflict, "interrupted");
    }
    if (files.size() != 1 && !options_.json) {
      status_line_.print(stderr, summary(files.size()));
    }
    if (counts_.contains("failed")) {
      return fail(Fault::kUnavailable, "not_all_examined", "some files could not be examined");
    }
    return counts_["clean"] == files.size() ? Result<>() : found_something();
  }

 private:
  [[nodiscard]] Result<Examined> examine(const Entry& file,
                                         const std::stop_token& interrupted) const {
    if (!file.obstacle.empty()) {
      return fail(Fault::kDenied, "unreadable", file.obstacle);
    }
    AID_LET(report, scanner_.examine(file.path, own_name(file.path), password_, interrupted));
    return scan::judge(std::move(report), policy_, options_.most_pixels);
  }

  void print(std::size_t place, std::size_t total, const std::string& path,
             const Result<Examined>& examined) {
    std::string text =
        options_.json ? json::serialize(scan_as_json(path, examined, scanner_.engine_name())) + '\n'
                      : scan_as_tree(path, examined);
    const std::string_view status =
        examined ? scan::status_of(examined->decision.verdict) : "failed";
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
  const ScanOptions& options_;
  std::string password_;
  scan::Policy policy_;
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
  AID_LET(password, options.password_file.read());
  AID_LET(scanner, local::FileScanner::start(settings));

  const service::StopSignals signals;
  std::stop_source interrupted;
  auto done = std::async(std::launch::async, [&] {
    return ScanRun(*scanner, options, password).run(files, interrupted.get_token());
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
