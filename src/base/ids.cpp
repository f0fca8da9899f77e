#include "base/ids.h"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "base/crypto.h"
#include "base/encoding.h"

namespace aid {
namespace {

constexpr std::array<std::size_t, 4> kHyphens{8, 13, 18, 23};
constexpr int kCounterBits = 12;

// Milliseconds since 1970, followed by a counter that orders the ids of one millisecond.
std::uint64_t next_tick() {
  static std::atomic<std::uint64_t> last{0};
  const auto elapsed = std::chrono::duration_cast<std::chrono::milliseconds>(
      std::chrono::system_clock::now().time_since_epoch());
  const std::uint64_t floor = static_cast<std::uint64_t>(elapsed.count()) << kCounterBits;
  std::uint64_t previous = last.load();
  while (!last.compare_exchange_weak(previous, std::max(floor, previous + 1))) {
  }
  return std::max(floor, previous + 1);
}

}  // namespace

Uuid Uuid::generate() {
  Uuid id;
  const std::uint64_t tick = next_tick();
  const std::uint64_t head = (tick >> kCounterBits << 16U) | 0x7000U | (tick & 0xFFFU);
  for (std::size_t i = 0; i < 8; ++i) {
    id.bytes[i] = static_cast<std::uint8_t>(head >> (56 - (8 * i)));
  }
  std::ranges::copy(random_bytes(8), id.bytes.begin() + 8);
  id.bytes[8] = static_cast<std::uint8_t>((id.bytes[8] & 0x3FU) | 0x80U);
  return id;
}

std::optional<Uuid> Uuid::parse(std::string_view text) {
  if (text.size() != 36 ||
      !std::ranges::all_of(kHyphens, [&](std::size_t at) { return text[at] == '-'; })) {
    return std::nullopt;
  }
  std::string digits(text);
  std::erase(digits, '-');
  const auto raw = from_hex(digits);
  Uuid id;
  if (!raw || raw->size() != id.bytes.size()) {
    return std::nullopt;
  }
  std::ranges::copy(*raw, id.bytes.begin());
  return id;
}

std::string Uuid::text() const {
  std::string text = to_hex(std::string(bytes.begin(), bytes.end()));
  for (const std::size_t at : kHyphens) {
    text.insert(at, 1, '-');
  }
  return text;
}

}  // namespace aid
