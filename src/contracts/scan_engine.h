#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/deadline.h"
#include "contracts/byte_stream.h"

namespace aid {

enum class Verdict : std::uint8_t { kClean, kMalicious, kUnscannable };

// What an engine could not open, if it has searched the rest of the content and found no threat.
enum class StoppedAt : std::uint8_t {
  kOther,
  kEncryptedPdf,
  kEncryptedOffice,
  kEncryptedArchive,
  kUnpackingLimit
};

struct ScanReport {
  Verdict verdict = Verdict::kUnscannable;
  // Why the content is unscannable, as a stable snake_case word.
  std::optional<std::string> reason;
  std::optional<std::string> threat;
  std::optional<std::string> signatures;
  StoppedAt stopped_at = StoppedAt::kOther;
};

// Callable from any thread.
class ScanEngine : public Interface {
 public:
  [[nodiscard]] virtual std::string_view name() const = 0;
  // Anything larger is unscannable.
  [[nodiscard]] virtual std::uint64_t largest_content() const = 0;

  // Whether it may pass a file of some types without searching its bytes as they are.
  [[nodiscard]] virtual bool skips_some_types() const { return false; }
  // Whether it may leave out a way of searching for large content, and not say so.
  [[nodiscard]] virtual bool has_silent_limits() const { return false; }
  // From how many small parts on one scan of a tar archive of them is cheaper than a scan each.
  [[nodiscard]] virtual std::size_t fewest_parts_for_an_archive() const { return 2; }
  // Whether a scan takes seconds of waiting, however small the content.
  [[nodiscard]] virtual bool answers_slowly() const { return false; }

  // Whether its signatures list exactly this content as a known false positive. False if they
  // cannot be read.
  [[nodiscard]] virtual Result<bool> allows(SizedStream& /*content*/) { return false; }

  // Whether a scan could be believed now, found out without anybody's file. Returns the version
  // of the signatures. kInvalid names a setting that must change.
  [[nodiscard]] virtual Result<std::string> check() = 0;
  // What its checks have shown that an operator should change, and that stops no scan.
  [[nodiscard]] virtual std::optional<std::string> warning() { return std::nullopt; }

  // "Clean" needs `content` read to its end; empty content is unscannable. A fault of `content`
  // is returned as it is. A passed deadline is kTimeout, and an engine that dies under this
  // content is kCrashed. An engine that has not passed its check gives no verdict. One that
  // waits long reads into an empty buffer meanwhile, which fails once nobody wants the result.
  [[nodiscard]] virtual Result<ScanReport> scan(SizedStream& content, Deadline deadline) = 0;

  // Must succeed after a file's last scan, before the file counts as clean. It is for an engine
  // that could stop scanning without saying so.
  [[nodiscard]] virtual Result<> confirm(Deadline /*deadline*/) { return {}; }
};

}  // namespace aid
