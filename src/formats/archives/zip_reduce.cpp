#include "formats/archives/zip_reduce.h"

#include <array>
#include <bit>

#include "base/units.h"

namespace aid::formats::zip {
namespace {

// The first stage: a byte is spelled out, or named by its place among those that often follow the
// byte before it.
class Followers {
 public:
  explicit Followers(Bytes data) : data_(data) {
    for (std::string& set : sets_) {
      set.resize(bits(6));
      std::ranges::generate(set, [&] { return static_cast<char>(bits(8)); });
    }
    // They are stored from the last byte's to the first's.
    std::ranges::reverse(sets_);
  }

  unsigned next() {
    const std::string& set = sets_.at(last_);
    if (set.empty() || bits(1) == 1) {
      last_ = bits(8);
    } else {
      const auto width = std::max(1U, static_cast<unsigned>(std::bit_width(set.size() - 1)));
      last_ = static_cast<unsigned>(number_at(set, bits(width), 1));
    }
    return last_;
  }

  [[nodiscard]] std::size_t consumed() const { return (position_ + 7) / 8; }
  [[nodiscard]] bool has_run_out() const { return consumed() > data_.size(); }

 private:
  unsigned bits(unsigned count) {
    const std::uint64_t value = number_at(data_, position_ / 8, 2) >> (position_ % 8);
    position_ += count;
    return static_cast<unsigned>(value) & ((1U << count) - 1);
  }

  Bytes data_;
  std::uint64_t position_ = 0;
  std::array<std::string, 256> sets_;
  unsigned last_ = 0;
};

}  // namespace

Decoded unreduce(Bytes data, unsigned factor, std::uint64_t size, const Sink& sink) {
  constexpr unsigned kEscape = 144;
  constexpr std::size_t kWindow = 4 * kKiB;
  const unsigned length_mask = 0xFFU >> factor;
  Followers input(data);
  // What lies before the start counts as zeros.
  std::string window(kWindow, '\0');
  std::uint64_t made = 0;
  while (made < size && !input.has_run_out()) {
    const unsigned byte = input.next();
    const unsigned code = byte == kEscape ? input.next() : 0;
    if (code == 0) {
      window += static_cast<char>(byte);
    } else {
      unsigned length = code & length_mask;
      length += length == length_mask ? input.next() : 0;
      const std::size_t distance = (code >> (8 - factor)) * 256 + input.next() + 1;
      for (length += 3; length > 0; --length) {
        window += window[window.size() - distance];
      }
    }
    const std::size_t fresh = window.size() - kWindow;
    if (fresh >= kWindow || made + fresh >= size || input.has_run_out()) {
      if (!sink(slice(window, kWindow, size - made))) {
        return {};
      }
      made += fresh;
      window.erase(0, fresh);
    }
  }
  return {.whole = !input.has_run_out(), .consumed = input.consumed()};
}

}  // namespace aid::formats::zip
