#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace aid {

// Which commands offer a setting as a flag.
enum Audience : std::uint32_t {
  kForNone = 0,
  kForApi = 1U << 0U,
  kForDispatcher = 1U << 1U,
  kForWorker = 1U << 2U,
  kForMigrate = 1U << 3U,
  kForOperator = 1U << 4U,
  kForLocal = 1U << 5U,
  kForRecheck = 1U << 6U,
  kForMaintain = 1U << 7U,
  kForReconcile = 1U << 8U,
  kForExplain = 1U << 9U,
  kForStores = 1U << 10U,
  kForConsole = 1U << 11U,
  kForClient = 1U << 12U,
  kForScan = 1U << 13U,
  kForScanServer = 1U << 14U,
  kForProxy = 1U << 15U,
  kForAdmin = 1U << 16U,
};

struct Setting {
  enum class Type : std::uint8_t { kText, kSecret, kChoice, kAddress, kNumber, kSize, kDuration };

  // As an environment variable.
  std::string_view name;
  Type type = Type::kText;
  std::string_view fallback;
  // For a choice, the choices. For a quantity, its least and greatest value. Space-separated.
  std::string_view allowed;
  unsigned audience = 0;
  std::string_view help;

  // AID_MAX_ATTEMPTS is max_attempts in a file and --max-attempts as a flag.
  [[nodiscard]] std::string key() const;
  [[nodiscard]] std::string flag() const;
};

[[nodiscard]] std::span<const Setting> all_settings();

}  // namespace aid
