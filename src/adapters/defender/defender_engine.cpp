#include "adapters/defender/defender_engine.h"

#include <array>
#include <atomic>
#include <thread>

#include "adapters/defender/prover.h"
#include "adapters/defender/scan_result.h"
#include "base/log.h"
#include "base/units.h"

namespace aid::adapters {
namespace defender {
namespace {

using namespace std::chrono_literals;

// Defender names no version. One that stays the same starts no recheck, which would be billed.
constexpr const char* kUnknownSignatures = "unknown";
// Microsoft's advice for a failed scan is to upload the blob again.
constexpr int kMostUploads = 3;
// Enough for the parts of most documents.
constexpr std::uint64_t kFirstProofOfAShortRun = 8 * kMiB;

// It adds at most a quarter to the wait, and is short enough for a cancellation to be noticed.
void rest_after(Instant began, Duration most = 1s) {
  std::this_thread::sleep_for(std::min(std::clamp<Duration>(since(began) / 4, 10ms, 1s), most));
}

std::unexpected<Error> no_result() {
  return fail(Fault::kTimeout, "scanner_timeout",
              "Defender for Storage gave no result within AID_DEFENDER_WAIT or the attempt's time");
}

// Between two looks at something that a scan waits for.
Result<> pause(SizedStream& content, Instant began, Deadline deadline) {
  rest_after(began, deadline.remaining());
  AID_TRY(content.read({}));
  return deadline.passed() ? no_result() : Result<>();
}

// Defender does not say what kind of encryption it has met, so only that of the content itself can
// be made up for.
Result<StoppedAt> encryption_of(SizedStream& content) {
  std::array<char, 4> head{};
  content.rewind();
  AID_LET(size, content.read(head));
  AID_TRY(read_to_end(content, [](std::string_view /*piece*/) {}));
  const std::string_view start(head.data(), size);
  if (start == "%PDF") {
    return StoppedAt::kEncryptedPdf;
  }
  if (start == "\xd0\xcf\x11\xe0") {
    return StoppedAt::kEncryptedOffice;
  }
  return start == "PK\3\4" || start == "7z\xbc\xaf" ? StoppedAt::kEncryptedArchive
                                                    : StoppedAt::kOther;
}

class DefenderEngine final : public ScanEngine {
 public:
  DefenderEngine(std::unique_ptr<Container> container, const DefenderOptions& options)
      : container_(std::move(container)),
        largest_content_(options.largest_content),
        wait_(options.wait),
        first_proof_(options.puts_off_capacity_probe
                         ? std::min(largest_content_, kFirstProofOfAShortRun)
                         : largest_content_),
        prover_(*container_, wait_, first_proof_) {}

  [[nodiscard]] std::string_view name() const override { return "defender"; }
  [[nodiscard]] std::uint64_t largest_content() const override { return largest_content_; }
  [[nodiscard]] bool skips_some_types() const override { return true; }
  [[nodiscard]] bool answers_slowly() const override { return true; }

  Result<std::string> check() override {
    const bool is_first = !was_checked_.exchange(true);
    AID_TRY(container_->check());
    if (is_first) {
      log::info("awaiting_probes", {{"engine", "defender"}});
    }
    for (const Instant began = now();; rest_after(began)) {
      const Standing standing = prover_.step();
      if (standing.fault) {
        return std::unexpected(*standing.fault);
      }
      const bool is_silent =
          standing.unanswered_since && since(*standing.unanswered_since) > kLongestSilence;
      if (is_silent || (standing.proven_size == 0 && !is_first)) {
        return no_result_for_a_probe();
      }
      if (standing.proven_size > 0) {
        return kUnknownSignatures;
      }
    }
  }

  std::optional<std::string> warning() override {
    if (!prover_.step().account_keeps_copies) {
      return std::nullopt;
    }
    return "the storage account keeps a copy of each part that Defender has scanned, or does not "
           "let AID see whether it does, and erasing a document does not reach those copies";
  }

  Result<ScanReport> scan(SizedStream& content, Deadline deadline) override {
    if (content.size() == 0 || content.size() > largest_content_) {
      return ScanReport{.reason = content.size() == 0 ? "empty" : "too_large"};
    }
    if (content.size() > first_proof_) {
      prover_.require_size(largest_content_);
    }
    // Only a probe can tell trouble with this content from an outage, so one comes between tries.
    Instant troubled_at = Instant::min();
    for (int uploads = 1;; ++uploads) {
      AID_LET(standing, await_proof(content, troubled_at, deadline));
      const Deadline limit = deadline.within(wait_);
      Result<ScanReport> report = submit(content, limit);
      if (report ? report->reason == kUnexplained
                 : report.error().code.starts_with("scanner") || limit.passed()) {
        troubled_at = now();
        prover_.doubt();
        if (uploads < kMostUploads && !limit.passed()) {
          continue;
        }
      }
      AID_TRY(report);
      report->signatures = kUnknownSignatures;
      if (report->reason == "encrypted" && standing.searches_past_encryption) {
        AID_LET(encryption, encryption_of(content));
        report->stopped_at = encryption;
      }
      return report;
    }
  }

 private:
  // Until a round of probes has passed that covers the content, and began at `earliest` or later.
  Result<Standing> await_proof(SizedStream& content, Instant earliest, Deadline deadline) {
    for (const Instant began = now();;) {
      Standing standing = prover_.step();
      if (standing.fault && !standing.is_probing) {
        return std::unexpected(*standing.fault);
      }
      if (!standing.fault && standing.proven_size >= content.size() &&
          standing.passed_at >= earliest) {
        return standing;
      }
      AID_TRY(pause(content, began, deadline));
    }
  }

  Result<ScanReport> submit(SizedStream& content, Deadline deadline) {
    Submission blob(*container_);
    AID_TRY(blob.upload(content, deadline));
    for (const Instant began = now();;) {
      AID_TRY(pause(content, began, deadline));
      const auto report = blob.result(deadline);
      if (!report) {
        return deadline.passed() ? no_result() : std::unexpected(report.error());
      }
      if (report->has_value()) {
        return **report;
      }
    }
  }

  std::unique_ptr<Container> container_;
  std::uint64_t largest_content_;
  Duration wait_;
  std::uint64_t first_proof_;
  Prover prover_;
  std::atomic<bool> was_checked_ = false;
};

}  // namespace
}  // namespace defender

Result<std::unique_ptr<ScanEngine>> make_defender_engine(const web::Lookup& settings,
                                                         const DefenderOptions& options) {
  AID_LET(container, defender::Container::open(settings, options.allows_shared_key));
  return std::make_unique<defender::DefenderEngine>(std::move(container), options);
}

Result<> provision_defender_container(const web::Lookup& settings, bool allows_shared_key) {
  AID_LET(container, defender::Container::open(settings, allows_shared_key));
  return container->provision();
}

}  // namespace aid::adapters
