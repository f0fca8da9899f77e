#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/deadline.h"

namespace aid {

inline constexpr std::uint64_t kKiB = 1024;
inline constexpr std::uint64_t kMiB = 1024 * kKiB;

// A byte count, or a number and a unit: "25MiB", "1.5 gb". A bare "M" is ambiguous, so refused.
[[nodiscard]] std::optional<std::uint64_t> parse_size(std::string_view text);
// Numbers with the units ms, s, m, h or d: "30s", "1h30m". Only "0" needs no unit.
[[nodiscard]] std::optional<Duration> parse_duration(std::string_view text);

// Rounded, for people: "1.5 GiB", "3m20s".
[[nodiscard]] std::string format_size(std::uint64_t bytes);
[[nodiscard]] std::string format_duration(Duration span);

}  // namespace aid
