#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <future>
#include <map>

#include "base/log.h"
#include "cli/client_support.h"
#include "cli/lifecycle.h"
#include "cli/local/clamd.h"
#include "cli/local/supervisor.h"
#include "cli/scan_output.h"
#include "cli/wiring.h"
#include "client/local_file.h"
#include "client/walk.h"
#include "scan/examine.h"
#include "scan/verdict.h"
#include "threads/concurrently.h"

namespace aid::cli {
namespace {

using namespace std::chrono_literals;
using client::Entry;

Result<std::vector<Entry>> list_files(const std::vector<std::string>& paths) {
  std::vector<Entry> files;
  for (const std::string& path : paths) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      return fail(Fault::kInvalid, "file_missing",
                  fmt::format("{}: {}", client::presentable(path), last_system_error()));
    }
    if (!S_ISDIR(status.st_mode)) {
      files.push_back({path, S_ISREG(status.st_mode) ? "" : "not a regular file"});
      continue;
    }
    const auto first = std::ssize(files);
    AID_LET(walk, client::Walk::begin(path, true));
    while (auto entry = walk.next()) {
      entry->path.insert(0, path.ends_with('/') ? path : path + '/');
      files.push_back(std::move(*entry));
    }
    std::ranges::sort(files.begin() + first, files.end(), {}, &Entry::path);
  }
  return files;
}

// Examines files side by side, and prints them in order.
class FileScanner {
 public:
  FileScanner(const Invocation& invocation, scan::Inspector& inspector, ScanEngine& engine)
      : invocation_(invocation), inspector_(inspector), engine_(engine) {}

  Result<> run(std::span<const Entry> files, const std::stop_token& interrupted) {
    const std::size_t width =
        std::min<std::size_t>(invocation_.settings.number("AID_SCANNER_CONNECTIONS"),
                              std::size_t{2} * std::max(1U, std::thread::hardware_concurrency()));
    std::ignore = map_concurrently(files, width, [&](const Entry& file) {
      if (!interrupted.stop_requested()) {
        const auto report = examine(file, interrupted);
        if (!interrupted.stop_requested()) {
          print(&file - files.data(), files.size(), file.path, report);
        }
      }
      return 0;
    });
    if (interrupted.stop_requested()) {
      return fail(Fault::kConflict, "interrupted");
    }
    if (files.size() != 1 && !invocation_.arguments.json) {
      status_line_.print(stderr, summary(files.size()));
    }
    if (counts_.contains("failed")) {
      return fail(Fault::kUnavailable, "not_all_examined", "some files could not be examined");
    }
    return counts_["clean"] == files.size() ? Result<>() : found_something();
  }

 private:
  Result<scan::Report> examine(const Entry& entry, const std::stop_token& interrupted) {
    const Descriptor file(
        entry.obstacle.empty() ? open(entry.path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1);
    struct stat before{};
    if (!file || fstat(file.get(), &before) != 0) {
      return fail(Fault::kDenied, "unreadable",
                  entry.obstacle.empty() ? last_system_error() : entry.obstacle);
    }
    scan::JoinedStream content({.file = &file, .size = static_cast<std::uint64_t>(before.st_size)});
    auto report = scan::examine(
        {.content = content, .file = file}, inspector_, engine_,
        {.deadline = Deadline::after(invocation_.settings.duration("AID_ATTEMPT_TIMEOUT")),
         .abandoned = interrupted,
         .describes_parts = true});
    if (struct stat after{}; fstat(file.get(), &after) != 0 || after.st_size != before.st_size ||
                             after.st_mtim.tv_sec != before.st_mtim.tv_sec ||
                             after.st_mtim.tv_nsec != before.st_mtim.tv_nsec) {
      return fail(Fault::kConflict, "file_changed", "it changed while it was read");
    }
    return report;
  }

  void print(std::size_t place, std::size_t total, const std::string& path,
             const Result<scan::Report>& report) {
    std::string text = invocation_.arguments.json
                           ? json::serialize(scan_as_json(path, report, engine_.name())) + '\n'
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

  const Invocation& invocation_;
  scan::Inspector& inspector_;
  ScanEngine& engine_;
  StatusLine status_line_;
  std::mutex mutex_;
  std::map<std::string_view, std::size_t> counts_;
  std::map<std::size_t, std::string> waiting_;
  std::size_t printed_ = 0;
};

}  // namespace

Result<> run_scan(const Invocation& invocation) {
  Settings settings = invocation.settings;
  log::configure("scan",
                 settings.is_given("AID_LOG_LEVEL") ? settings.text("AID_LOG_LEVEL") : "error");
  AID_LET(files, list_files(invocation.arguments.files));

  // Before the supervisor, so that clamd has stopped when its folder goes.
  std::optional<local::PrivateClamd> clamd;
  local::Supervisor supervisor;
  if (local::PrivateClamd::is_wanted(settings)) {
    AID_TRY(local::PrivateClamd::complete(settings));
    AID_LET(prepared, local::PrivateClamd::prepare(settings));
    const local::PrivateClamd& started = clamd.emplace(std::move(prepared));
    AID_TRY(supervisor.start("clamd", started.server(), [&] { return started.probe(); }));
    settings.set("AID_CLAMD_ADDRESS", started.address());
  }
  AID_LET(engine, make_scan_engine(settings));
  AID_TRY(engine->check());
  AID_LET(inspector, start_inspector(settings, engine->name() != "development"));

  const StopSignals signals;
  std::stop_source interrupted;
  auto done = std::async(std::launch::async, [&] {
    return FileScanner(invocation, *inspector, *engine).run(files, interrupted.get_token());
  });
  while (done.wait_for(100ms) != std::future_status::ready) {
    if (signals.wait(0ms)) {
      interrupted.request_stop();
    }
  }
  return done.get();
}

}  // namespace aid::cli
