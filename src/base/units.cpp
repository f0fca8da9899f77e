#include "base/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "base/text.h"

namespace aid {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr auto kSizeUnits = std::to_array<Unit>({{"", 1},
                                                 {"b", 1},
                                                 {"kb", 1e3},
                                                 {"mb", 1e6},
                                                 {"gb", 1e9},
                                                 {"tb", 1e12},
                                                 {"kib", 0x1p10},
                                                 {"mib", 0x1p20},
                                                 {"gib", 0x1p30},
                                                 {"tib", 0x1p40}});
constexpr auto kDurationUnits = std::to_array<Unit>(
    {{"ms", 1}, {"s", 1e3}, {"sec", 1e3}, {"m", 6e4}, {"min", 6e4}, {"h", 36e5}, {"d", 864e5}});
// A double holds every whole number up to here.
constexpr double kLargest = 0x1p53;

// Takes one number and its unit off the front of `text`.
std::optional<double> take_quantity(std::string_view& text, std::span<const Unit> units) {
  if (text.empty() || !is_digit(text.front())) {
    return std::nullopt;
  }
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  const bool has_point = std::string_view(text.begin(), end).contains('.');
  text.remove_prefix(end - text.begin());
  const std::size_t unit_size = std::min(text.find_first_of("0123456789"), text.size());
  const std::string name = to_lower(trim(text.substr(0, unit_size)));
  text.remove_prefix(unit_size);

  const auto unit = std::ranges::find(units, name, &Unit::name);
  // The smallest unit takes no point: "1.000" bytes may well mean a thousand.
  if (error != std::errc() || unit == units.end() || number * unit->factor > kLargest ||
      (unit->factor == 1 && has_point)) {
    return std::nullopt;
  }
  return std::round(number * unit->factor);
}

}  // namespace

std::optional<std::uint64_t> parse_size(std::string_view text) {
  text = trim(text);
  const auto bytes = take_quantity(text, kSizeUnits);
  if (!bytes || !text.empty()) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(*bytes);
}

std::optional<Duration> parse_duration(std::string_view text) {
  text = trim(text);
  if (text.empty()) {
    return std::nullopt;
  }
  if (text == "0") {
    return Duration::zero();
  }
  double total = 0;
  while (!text.empty()) {
    const auto part = take_quantity(text, kDurationUnits);
    if (!part || total + *part > kLargest) {
      return std::nullopt;
    }
    total += *part;
  }
  return Duration(static_cast<Duration::rep>(total));
}

std::string format_size(std::uint64_t bytes) {
  constexpr auto kNames = std::to_array({"KiB", "MiB", "GiB", "TiB"});
  if (bytes < kKiB) {
    return fmt::format("{} B", bytes);
  }
  double amount = static_cast<double>(bytes) / kKiB;
  std::size_t unit = 0;
  for (; amount >= kKiB && unit + 1 < kNames.size(); ++unit) {
    amount /= kKiB;
  }
  return fmt::format("{:.1f} {}", amount, kNames.at(unit));
}

std::string format_duration(Duration span) {
  const std::int64_t seconds = span.count() / 1000;
  const std::int64_t minutes = seconds / 60;
  const std::int64_t hours = minutes / 60;
  if (hours >= 24) {
    return fmt::format("{}d{}h", hours / 24, hours % 24);
  }
  if (hours > 0) {
    return fmt::format("{}h{}m", hours, minutes % 60);
  }
  return minutes > 0 ? fmt::format("{}m{}s", minutes, seconds % 60) : fmt::format("{}s", seconds);
}

}  // namespace aid
