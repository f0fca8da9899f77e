#include "adapters/clamd/clamd_engine.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <cstring>
#include <vector>

#include "adapters/clamd/allow_list.h"
#include "adapters/clamd/clamd_reply.h"
#include "adapters/scanner/probe_files.h"
#include "base/address.h"
#include "base/text.h"

namespace aid::adapters {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;
using namespace clamd;

// It is past the defaults of Debian and of ClamAV. With the alerts proven, a limit above it that
// is too low makes files unscannable and never clean, so a larger probe would only cost time.
constexpr std::uint64_t kLargestProbe = 101 * kMiB;
// Each probe is a line in clamd's log. An old label only causes a recheck too many.
constexpr Duration kLabelLifetime = 15s;
// clamd answers from its cache for a member that it has unpacked itself. An archive is new to it,
// and with the official signatures costs as much as this many such answers.
constexpr std::size_t kFewestForAnArchive = 32;
constexpr std::string_view kFirstLineWins =
    "Change the line that is there already: clamd ignores a second one.";

class ClamdSession final : public Session {
 public:
  explicit ClamdSession(Line line) : line_(std::move(line)) {}

  Result<Signatures> greet(Deadline deadline) override {
    // From ClamAV 1.5 on VERSION can be switched off, as Ubuntu does. This one cannot.
    AID_TRY(line_.send(commands_ == 0 ? "zIDSESSION\0zVERSIONCOMMANDS\0"sv : "zVERSIONCOMMANDS\0"sv,
                       deadline));
    AID_LET(version, read_reply(deadline));
    if (!version.starts_with("ClamAV ")) {
      return unknown_reply("what listens at AID_CLAMD_ADDRESS does not answer as clamd does");
    }
    Signatures signatures = signatures_in(version);
    has_official_signatures_ = signatures.age.has_value();
    if (!label_ || (!label_->empty() && since(labelled_at_) > kLabelLifetime)) {
      AID_LET(reply, probe(ProbeStream(std::string(kLabelProbe)), deadline));
      const std::string_view name = threat_in(reply);
      label_ =
          name.starts_with(kLabelPrefix) ? cut(name.substr(kLabelPrefix.size()), '.').first : "";
      labelled_at_ = now();
    }
    signatures.version += label_->empty() ? "" : '+' + *label_;
    return signatures;
  }

  Result<> prove(Deadline deadline) override {
    AID_LET(of_eicar, probe(ProbeStream(eicar()), deadline));
    if (threat_in(of_eicar).empty() && of_eicar != kOk) {
      return verdict_missing(of_eicar);
    }
    // Custom signatures need not know EICAR. The two alerts below then show that it scans.
    if (of_eicar == kOk && has_official_signatures_) {
      return misconfigured(
          "clamd does not detect the EICAR test file: check that its DatabaseDirectory holds the "
          "whole of the official signatures");
    }
    AID_LET(of_nested, probe(ProbeStream(bottomless_zip()), deadline));
    AID_LET(of_encrypted, probe(ProbeStream(encrypted_zip()), deadline));
    const bool hides_limits = !threat_in(of_nested).starts_with("Heuristics.Limits.Exceeded");
    const bool hides_encryption = !threat_in(of_encrypted).starts_with("Heuristics.Encrypted");
    if (hides_limits || hides_encryption) {
      return misconfigured(fmt::format(
          "clamd answers OK for content that it has not read: in clamd.conf set {}{}{} (and leave "
          "ScanArchive and HeuristicAlerts on), and restart it. {}",
          hides_limits ? "`AlertExceedsMax yes`" : "",
          hides_limits && hides_encryption ? " and " : "",
          hides_encryption ? "`AlertEncrypted yes`" : "", kFirstLineWins));
    }
    AID_LET(of_both, probe(ProbeStream(eicar_behind_encryption()), deadline));
    if (of_eicar != kOk && threat_in(of_both).starts_with("Heuristics.")) {
      return misconfigured(kAlertsHideThreats);
    }
    return {};
  }

  Result<> prove_capacity(std::uint64_t size, Deadline deadline) override {
    // clamd measures a file of this type but does not search it, which is quick.
    const std::string head = "OggS";
    const std::uint64_t zeros = std::clamp(size, head.size(), kLargestProbe) - head.size();
    AID_LET(reply, probe(ProbeStream(head, zeros), deadline));
    if (reply == kStreamTooLong || threat_in(reply).starts_with("Heuristics.Limits.Exceeded")) {
      return misconfigured(fmt::format(
          "clamd reads less of a file than AID_MAX_SCAN_SIZE: lower that, or in clamd.conf set "
          "`StreamMaxLength {0}M`, `MaxFileSize {0}M` and `MaxScanSize {1}M`, and restart it. {2}",
          (size + kMiB - 1) / kMiB, std::min<std::uint64_t>(4 * ((size + kMiB - 1) / kMiB), 4000),
          kFirstLineWins));
    }
    if (reply != kOk) {
      return verdict_missing(reply);
    }
    return {};
  }

  Result<ScanReport> scan(SizedStream& content, Deadline deadline) override {
    AID_LET(reply, stream(content, deadline));
    return verdict_of(reply);
  }

  [[nodiscard]] bool is_spent() const override { return is_spent_; }
  [[nodiscard]] std::uint64_t replies() const override { return commands_; }

 private:
  Result<std::string> probe(ProbeStream&& file, Deadline deadline) {
    return stream(file, deadline);
  }

  Result<std::string> stream(ByteStream& content, Deadline deadline) {
    constexpr std::size_t kLengthSize = 4;
    AID_LET(listening, line_.send("zINSTREAM\0"sv, deadline));
    // The chunk of no bytes ends the stream, so after a fault clamd gives no verdict on a prefix.
    for (std::size_t last = 1; listening && last > 0;) {
      AID_LET(size, content.read(std::span(chunk_).subspan(kLengthSize)));
      const std::uint32_t length = htonl(static_cast<std::uint32_t>(size));
      std::memcpy(chunk_.data(), &length, kLengthSize);
      AID_LET(taken, line_.send({chunk_.data(), kLengthSize + size}, deadline));
      listening = taken;
      last = size;
    }
    AID_LET(reply, listening ? await_verdict(deadline) : read_reply(deadline));
    is_spent_ = !listening || has_stray_reply_ || reply.ends_with("ERROR");
    if (!listening && reply == kOk) {
      return unknown_reply("clamd answered before it had all of the content");
    }
    return reply;
  }

  // A scan can take minutes, but clamd answers other commands of the session meanwhile. So a PING
  // tells a slow scan from a connection that has died without closing.
  Result<std::string> await_verdict(Deadline deadline) {
    const std::uint64_t scan = ++commands_;
    while (true) {
      AID_LET(is_heard, line_.hears_something(deadline));
      AID_LET(is_pinged, is_heard ? false : line_.send("zPING\0"sv, deadline));
      if (!is_pinged) {
        return clamd::read_reply(line_, scan, deadline);
      }
      const std::string pong = fmt::format("{}: PONG", ++commands_) + '\0';
      const Deadline soon = deadline.within(kSignOfLife);
      const auto is_pong = line_.skip_if_next(pong, soon);
      if (!is_pong && is_pong.error().fault == Fault::kTimeout && !deadline.passed()) {
        return gone_silent();
      }
      if (is_pong != true) {
        AID_LET(verdict, clamd::read_reply(line_, scan, deadline));
        has_stray_reply_ = line_.skip_if_next(pong, soon) != true;
        return verdict;
      }
    }
  }

  Result<std::string> read_reply(Deadline deadline) {
    AID_LET(reply, clamd::read_reply(line_, commands_ + 1, deadline));
    ++commands_;
    return reply;
  }

  Line line_;
  std::vector<char> chunk_ = std::vector<char>(kReadSize);
  std::uint64_t commands_ = 0;
  bool is_spent_ = false;
  bool has_stray_reply_ = false;
  bool has_official_signatures_ = false;
  std::optional<std::string> label_;
  Instant labelled_at_;
};

}  // namespace

Result<std::unique_ptr<ScanEngine>> make_clamd_engine(ScannerOptions options,
                                                      std::string signature_folder) {
  if (!Address::parse(options.address) &&
      (!options.address.contains('/') || options.address.contains("://"))) {
    return fail(Fault::kInvalid, "invalid_setting",
                "AID_CLAMD_ADDRESS must be HOST:PORT, or the path of a socket");
  }
  if (options.largest_content > kLargestForClamd) {
    return fail(Fault::kInvalid, "invalid_setting",
                "AID_MAX_SCAN_SIZE must be at most 2000MiB: clamd cannot read more of one file");
  }
  return make_remote_engine(
      std::move(options),
      {.name = "clamd",
       .begin = [](Line line) { return std::make_unique<ClamdSession>(std::move(line)); },
       .reports_its_limits = true,
       .fewest_parts_for_an_archive = kFewestForAnArchive,
       .allows = [list = std::make_shared<AllowList>(std::move(signature_folder))](
                     SizedStream& content) { return list->has(content); }});
}

}  // namespace aid::adapters
