#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "adapters/web/spool.h"
#include "scan/examined.h"
#include "scan/inspector.h"
#include "scan_server/slot_book.h"
#include "threads/loop.h"

// Scans for callers who wait for the verdict. It has no database, and keeps nothing.
namespace aid::scan_server {

// How a file came, for metrics and logs.
enum class Way : std::uint8_t { kScanCall, kClamdProxy };

struct ScannerOptions {
  std::size_t slots = 1;
  std::uint64_t largest_file = 0;
  // For one file's scan.
  Duration timeout{};
  std::string scratch_dir;
};

struct Question {
  // Empty if the file has none.
  std::string name;
  std::string password;
  scan::Policy policy;
  std::uint64_t most_pixels = formats::kUsualMostPixels;
};

// The faults of this folder, apart from those that a file has caused.
inline constexpr std::string_view kOutage = "scanner_unavailable";
inline constexpr std::string_view kBusy = "too_many_scans";
inline constexpr std::string_view kTooLarge = "upload_too_large";
inline constexpr std::string_view kAbandoned = "attempt_abandoned";

// Whether the file has broken off its scan or used up its time, while nothing else was wrong.
[[nodiscard]] inline bool is_caused_by_the_file(const Error& error) {
  return error.fault == Fault::kInternal || error.fault == Fault::kCrashed ||
         error.fault == Fault::kTimeout;
}

class Scanner;

// One file, from its first byte to its verdict. It holds a slot, and the bytes in a file without a
// name, until it is destroyed. One thread at a time.
class Submission : Pinned {
 public:
  Submission(Scanner& scanner, Way way, std::unique_ptr<Slot> slot);
  ~Submission();

  // Fails with kTooLarge unless it has room for so many more bytes.
  [[nodiscard]] Result<> expect(std::uint64_t size);
  [[nodiscard]] Result<> append(std::string_view bytes);
  [[nodiscard]] Result<scan::Examined> examine(const Question& question,
                                               const std::stop_token& abandoned);

 private:
  [[nodiscard]] Result<scan::Report> report_on(const Question& question,
                                               const capacity::Claimant& claimant);
  [[nodiscard]] std::unexpected<Error> end_in_outage(const Error& cause);

  Scanner& scanner_;
  Way way_;
  std::unique_ptr<Slot> slot_;
  web::Spool bytes_;
  std::string_view outcome_ = "abandoned";
};

// Callable from any thread.
class Scanner : Pinned {
 public:
  // Checks the engine and the scratch space before it returns, and from then on by itself.
  Scanner(ScanEngine& engine, scan::Inspector& inspector, ScannerOptions options);

  [[nodiscard]] const ScannerOptions& options() const { return options_; }
  [[nodiscard]] std::string_view engine_name() const { return engine_.name(); }
  // How many files are worth examining at once.
  [[nodiscard]] std::size_t concurrency() const { return inspector_.capacity().limits.files(); }

  // What the last check found: the version of the signatures, or what is wrong. Does not block.
  [[nodiscard]] Result<std::string> health() const;

  // Fails with kOutage, or with kBusy if the claimant gets no slot before its deadline.
  [[nodiscard]] Result<std::unique_ptr<Submission>> admit(Way way,
                                                          const capacity::Claimant& claimant);

 private:
  friend class Submission;

  // Whether a check passes that began after this call. Those who ask together share one.
  [[nodiscard]] bool passes_a_new_check();
  [[nodiscard]] Result<std::string> check();

  ScanEngine& engine_;
  scan::Inspector& inspector_;
  ScannerOptions options_;
  SlotBook slots_;

  std::mutex check_mutex_;
  Instant checked_at_;
  mutable std::mutex health_mutex_;
  Result<std::string> health_;
  Loop checks_;
};

}  // namespace aid::scan_server
