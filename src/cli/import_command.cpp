#include <fmt/format.h>

#include <thread>

#include "base/units.h"
#include "cli/client_support.h"
#include "client/importer.h"
#include "client/walk.h"

namespace aid::cli {
namespace {

using client::Imported;

// Each thread takes a file from its lookup to its verdict. So nothing is kept for a file that is
// done, and no more files wait for a scan than there are threads.
class Import : Pinned {
 public:
  Import(const Arguments& arguments, client::Walk walk, std::uint64_t total)
      : arguments_(arguments), walk_(std::move(walk)), total_(total) {}

  void work(const client::Server& server) {
    client::ApiClient api(server);
    const client::ImportOptions options{.folder = arguments_.folder,
                                        .prefix = arguments_.prefix,
                                        .is_dry_run = arguments_.dry_run,
                                        .waits = !arguments_.no_wait};
    while (const auto entry = next()) {
      record(client::presentable(entry->path), entry->obstacle.empty()
                                                   ? client::import_file(api, options, entry->path)
                                                   : Imported{.why = entry->obstacle});
    }
  }

  Result<> conclude() {
    status_.print(stdout, arguments_.json ? json::serialize(as_json()) + '\n' : as_text());
    if (!fault_) {
      fault_.error().detail += ". Run it again to go on.";
      return fault_;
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

  std::optional<client::Entry> next() {
    const std::lock_guard lock(mutex_);
    return fault_ ? walk_.next() : std::nullopt;
  }

  void record(const std::string& path, const Result<Imported>& result) {
    const std::lock_guard lock(mutex_);
    if (!result) {
      fault_ = std::unexpected(result.error());
      return;
    }
    ++done_;
    ++outcomes_[result->outcome];
    new_bytes_ += result->outcome == Imported::Outcome::kNew ? result->size : 0;
    if (!result->why.empty()) {
      status_.print(stderr, fmt::format("{}\t{}\t{}\n",
                                        result->outcome == Imported::Outcome::kSkipped ? "skipped"
                                                                                       : "refused",
                                        path, result->why));
    } else if (!result->version.empty()) {
      const std::string status = client::status_of(result->version);
      ++verdicts_[status];
      if (is_blocked(status)) {
        status_.print(stderr, verdict_line(result->version, path));
      }
    } else if (!arguments_.json) {
      status_.print(stdout, fmt::format("new\t{}\n", path));
    }
    status_.show([this] {
      const auto elapsed = static_cast<std::uint64_t>(since(began_).count()) + 1;
      return fmt::format("{} of {} files, {} a second, about {} left", done_,
                         std::max(done_, total_), done_ * 1000 / elapsed,
                         format_duration(std::chrono::seconds((total_ - std::min(total_, done_)) *
                                                              elapsed / done_ / 1000)));
    });
  }

  json::Object as_json() {
    return {{"dry_run", arguments_.dry_run},
            {"new", count(Imported::Outcome::kNew)},
            {"new_bytes", new_bytes_},
            {"already_imported", count(Imported::Outcome::kKnown)},
            {"skipped", count(Imported::Outcome::kSkipped)},
            {"refused", count(Imported::Outcome::kRefused)},
            {"verdicts", json::Object(verdicts_.begin(), verdicts_.end())}};
  }

  std::string as_text() {
    std::string text = fmt::format(
        "{} {} ({}). Already there: {}. Skipped: {}. Refused: {}.\n",
        arguments_.dry_run ? "Would import" : "Imported", count(Imported::Outcome::kNew),
        format_size(new_bytes_), count(Imported::Outcome::kKnown),
        count(Imported::Outcome::kSkipped), count(Imported::Outcome::kRefused));
    for (const auto& [status, files] : verdicts_) {
      text += fmt::format("  {:12} {}\n", client::presentable(status), files);
    }
    return text;
  }

  const Arguments& arguments_;
  StatusLine status_;
  Instant began_ = now();

  std::mutex mutex_;
  client::Walk walk_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  std::uint64_t new_bytes_ = 0;
  std::map<Imported::Outcome, std::uint64_t> outcomes_;
  std::map<std::string, std::uint64_t> verdicts_;
  Result<> fault_;
};

// Only a terminal shows the total, so only there is it worth a walk of its own.
Result<std::uint64_t> count_for_progress(const Arguments& arguments) {
  AID_LET(walk, client::Walk::begin(arguments.folder, arguments.follow_links));
  StatusLine status;
  std::uint64_t total = 0;
  while (status.is_terminal() && walk.next()) {
    ++total;
    status.show([&] { return fmt::format("Counting: {} files", total); });
  }
  return total;
}

}  // namespace

Result<> run_import(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  AID_LET(server, server_of(invocation));
  AID_TRY(client::ApiClient(server).get("/v1/workspace"));
  AID_LET(total, count_for_progress(arguments));
  AID_LET(walk, client::Walk::begin(arguments.folder, arguments.follow_links));
  Import run(arguments, std::move(walk), total);
  std::vector<std::jthread> threads(arguments.parallel);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { run.work(server); });
  }
  threads.clear();
  return run.conclude();
}

}  // namespace aid::cli
