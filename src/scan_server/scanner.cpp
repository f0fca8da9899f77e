#include "scan_server/scanner.h"

#include <fmt/core.h>

#include <array>

#include "base/log.h"
#include "base/metrics.h"
#include "scan/examine.h"

namespace aid::scan_server {
namespace {

using namespace std::chrono_literals;

constexpr Duration kCheckInterval = 2s;
constexpr Duration kCheckIntervalInAnOutage = 500ms;

constexpr auto kBounds =
    std::to_array<double>({0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300});
constexpr metrics::Histogram kScanTime{"aid_direct_scan_seconds",
                                       "From a file's last byte to its verdict.", kBounds};
constexpr metrics::Counter kScans{"aid_direct_scans_total",
                                  "Files of scan calls and of the clamd proxy, by their end."};
constexpr metrics::Gauge kFaults{"aid_health_faults",
                                 "How many faults keep the process from its work."};

std::string name_of(Way way) {
  return way == Way::kScanCall ? "scan_call" : "clamd_proxy";
}

void count(Way way, std::string_view outcome) {
  kScans.add(1, {{"way", name_of(way)}, {"outcome", std::string(outcome)}});
}

// The cause may name addresses and folders, and so is only for the log.
std::unexpected<Error> outage() {
  return fail(Fault::kUnavailable, kOutage, "The scanner is unavailable, so there is no verdict.");
}

}  // namespace

Submission::Submission(Scanner& scanner, Way way, std::unique_ptr<Slot> slot)
    : scanner_(scanner), way_(way), slot_(std::move(slot)), bytes_(scanner.options_.scratch_dir) {}

Submission::~Submission() {
  count(way_, outcome_);
}

Result<> Submission::expect(std::uint64_t size) {
  const std::uint64_t largest = scanner_.options_.largest_file;
  if (size <= largest - bytes_.size()) {
    return {};
  }
  outcome_ = "too_large";
  return fail(Fault::kInvalid, kTooLarge,
              fmt::format("A file may have at most {} bytes, since no larger one can be scanned "
                          "(the scan server's AID_MAX_SCAN_SIZE).",
                          largest));
}

Result<> Submission::append(std::string_view bytes) {
  AID_TRY(expect(bytes.size()));
  const Result<> appended = bytes_.append(bytes);
  return appended ? appended : end_in_outage(appended.error());
}

Result<scan::Examined> Submission::examine(const Question& question,
                                           const std::stop_token& abandoned) {
  const Instant began = now();
  const capacity::Claimant claimant{.party = slot_->party(),
                                    .deadline = Deadline::after(scanner_.options_.timeout),
                                    .abandoned = abandoned};
  Result<scan::Report> report;
  for (int attempt = 1;; ++attempt) {
    report = report_on(question, claimant);
    if (abandoned.stop_requested()) {
      return fail(Fault::kConflict, kAbandoned);
    }
    if (report) {
      break;
    }
    // A slow engine's check tells of its last probe, which may be older than its silence.
    const bool may_be_silent =
        report.error().fault == Fault::kTimeout && scanner_.engine_.answers_slowly();
    if (!scanner_.passes_a_new_check() || may_be_silent || !is_caused_by_the_file(report.error())) {
      return end_in_outage(report.error());
    }
    // The scanner may have stalled or restarted just then. The file is blamed only if it recurs.
    if (attempt == 2 || report.error().fault == Fault::kInternal || claimant.deadline.passed()) {
      break;
    }
  }
  Result<scan::Examined> examined =
      report ? Result<scan::Examined>(
                   scan::judge(std::move(*report), question.policy, question.most_pixels))
             : std::unexpected(report.error());
  outcome_ = scan::status_of(examined);
  kScanTime.observe(since(began), {{"way", name_of(way_)}});
  log::info("file_scanned",
            {{"way", name_of(way_)},
             {"caller", slot_->party()},
             {"size", bytes_.size()},
             {"security_status", outcome_},
             examined ? log::Field::group({{"reason", examined->decision.reason.value_or("")},
                                           {"threat", examined->decision.threat.value_or("")}})
                      : log::Field(examined.error()),
             {"took_ms", since(began).count()}});
  return examined;
}

Result<scan::Report> Submission::report_on(const Question& question,
                                           const capacity::Claimant& claimant) {
  AID_LET(file, bytes_.as_file());
  scan::JoinedStream content({.file = &file, .size = bytes_.size()});
  return scan::examine(
      {.content = content, .file = file, .name = question.name, .password = question.password},
      scanner_.inspector_, scanner_.engine_, {.claimant = claimant});
}

std::unexpected<Error> Submission::end_in_outage(const Error& cause) {
  outcome_ = "unavailable";
  log::error("scan_failed", {{"way", name_of(way_)}, {"caller", slot_->party()}, cause});
  return outage();
}

Scanner::Scanner(ScanEngine& engine, scan::Inspector& inspector, ScannerOptions options)
    : engine_(engine), inspector_(inspector), options_(std::move(options)), slots_(options_.slots) {
  std::ignore = passes_a_new_check();
  checks_.start(
      [this] { return passes_a_new_check() ? kCheckInterval : kCheckIntervalInAnOutage; });
}

Result<std::string> Scanner::health() const {
  const std::lock_guard lock(health_mutex_);
  return health_;
}

Result<std::unique_ptr<Submission>> Scanner::admit(Way way, const capacity::Claimant& claimant) {
  if (!health()) {
    count(way, "unavailable");
    return outage();
  }
  auto slot = slots_.take(claimant);
  if (!slot) {
    count(way, claimant.abandoned.stop_requested() ? "abandoned" : "busy");
    return fail(Fault::kUnavailable, kBusy,
                "As many of your files are being scanned as there is room for. Try again shortly.");
  }
  return std::make_unique<Submission>(*this, way, std::move(slot));
}

bool Scanner::passes_a_new_check() {
  const Instant asked_at = now();
  const std::lock_guard one_at_a_time(check_mutex_);
  if (checked_at_ < asked_at) {
    checked_at_ = now();
    const Result<std::string> before = health();
    Result<std::string> found = check();
    if (!found && (before || before.error().detail != found.error().detail)) {
      log::error("scans_refused", {found.error()});
    } else if (found && !before) {
      log::info("scans_resumed");
    }
    kFaults.set(found ? 0 : 1);
    const std::lock_guard lock(health_mutex_);
    health_ = std::move(found);
  }
  return health().has_value();
}

Result<std::string> Scanner::check() {
  AID_TRY(inspector_.check());
  return engine_.check();
}

}  // namespace aid::scan_server
