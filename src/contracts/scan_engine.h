#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/deadline.h"
#include "contracts/byte_stream.h"

namespace aid {

enum class Verdict : std::uint8_t { kClean, kMalicious, kUnscannable };

struct ScanReport {
  Verdict verdict = Verdict::kUnscannable;
  // Why the content is unscannable, as a stable snake_case word.
  std::optional<std::string> reason;
  std::optional<std::string> threat;
  std::string engine;
  std::optional<std::string> signatures;
};

// Callable from any thread.
class ScanEngine : public Interface {
 public:
  // "Clean" needs `content` read to its end; empty content is unscannable. A fault of `content`
  // is returned as it is. A passed deadline is kTimeout, and an engine that dies under this
  // content is kCrashed.
  [[nodiscard]] virtual Result<ScanReport> scan(ByteStream& content, Deadline deadline) = 0;
};

}  // namespace aid
